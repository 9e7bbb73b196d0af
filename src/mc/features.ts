/** Which of a target's features a processor has, after the changes that a string such as "+avx,-bmi" asks for. */

/** What the build generates from a target's description. Features are indexes into `names`. */
export interface FeatureTables {
  readonly names: readonly string[];
  /** By feature: all that it implies, directly or not. */
  readonly implied: readonly (readonly number[])[];
  /** Processors with the same features share a row, in which their names are separated by spaces. */
  readonly processors: readonly { readonly names: string; readonly features: readonly number[] }[];
}

export class FeatureSet {
  private readonly enabled: Uint8Array;

  constructor(private readonly tables: FeatureTables) {
    this.enabled = new Uint8Array(tables.names.length);
  }

  has(feature: number): boolean {
    return this.enabled[feature] !== 0;
  }

  /** Equal for equal sets. */
  key(): string {
    return this.enabled.join('');
  }

  hasAll(features: readonly number[]): boolean {
    for (let i = 0; i < features.length; i++) if (!this.has(features[i])) return false;
    return true;
  }

  /** The name of one of `features` that is not there. */
  firstMissing(features: readonly number[]): string | undefined {
    return this.tables.names[features.find((feature) => !this.has(feature)) ?? -1];
  }

  enable(feature: number): void {
    this.enabled[feature] = 1;
    for (const implied of this.tables.implied[feature]) this.enabled[implied] = 1;
  }

  disable(feature: number): void {
    this.enabled[feature] = 0;
    this.tables.implied.forEach((implied, dependent) => {
      if (implied.includes(feature)) this.enabled[dependent] = 0;
    });
  }

  /** Enables the processor's features. False if there is no such processor. */
  addProcessor(name: string): boolean {
    const processor = this.tables.processors.find(({ names }) => ` ${names} `.includes(` ${name} `));
    for (const feature of processor?.features ?? []) this.enable(feature);
    return processor !== undefined;
  }

  /** Applies changes separated by commas, in order. Gives back the names that the target does not know. */
  apply(changes: string): string[] {
    const unknown: string[] = [];
    for (const change of changes.split(',')) {
      const name = change.replace(/^[+-]/, '');
      const feature = this.tables.names.indexOf(name);
      if (feature < 0) {
        if (name !== '') unknown.push(name);
      } else if (change.startsWith('-')) this.disable(feature);
      else this.enable(feature);
    }
    return unknown;
  }
}
