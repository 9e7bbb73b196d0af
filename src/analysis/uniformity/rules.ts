/** What a target tells the uniformity analysis. Things go by name, so that one set of rules serves IR and machine IR. */

export const enum Variance {
  /** Divergent if something that it reads is. */
  Inherited,
  /** A source of divergence. */
  Divergent,
  /** Uniform whatever it reads. */
  Uniform,
}

export interface DivergenceRules {
  /** Whether one address in this address space can mean other memory in each lane. */
  isPerLaneMemory(addressSpace: number): boolean;
  /** Whether each lane has its own copy of this physical register. */
  isPerLaneRegister(name: string): boolean;
  /** The register bank whose values are scalar registers with a bit for each lane. */
  readonly maskBank: string;
  /** Whether each lane of this instruction reads its own bit of a mask. */
  readsMask(name: string): boolean;
  /** Of the results of an intrinsic, named without `llvm.`. */
  intrinsic(name: string): Variance;
  /** Of the results of one of the target's instructions. */
  instruction(name: string): Variance;
}
