/** What each bang operator computes. */
export * from './dags.ts';
export * from './integers.ts';
export * from './lists.ts';
export * from './records.ts';
export * from './strings.ts';
