/** The build imports these files as their text. */
declare module '*.ll' {
  const text: string;
  export default text;
}
