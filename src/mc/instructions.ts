/** What every stage knows about a target's instructions: their operands, constraints and effects. */
import { NO_CLASS, type RegClass } from './registers.ts';

/** Lower opcodes belong to machine IR's generic instructions. */
export const FIRST_TARGET_OPCODE = 256;

export const enum Trait {
  None = 0,
  MayLoad = 1 << 0,
  MayStore = 1 << 1,
  SideEffects = 1 << 2,
  Terminator = 1 << 3,
  Branch = 1 << 4,
  /** Control never reaches the next instruction. */
  Barrier = 1 << 5,
  Call = 1 << 6,
  Return = 1 << 7,
  /** The first two operands after the results may change places. */
  Commutable = 1 << 8,
  /** May be repeated anywhere for the same result, if it reads no virtual register. Writes nothing else, not even flags. */
  Rematerializable = 1 << 9,
  /** Takes more operands than its shape lists. */
  Variadic = 1 << 10,
  /** Has no encoding: the target expands it before emission. */
  Pseudo = 1 << 11,
}

/**
 * The operands of an instruction: results first, with compound operands such as addresses flattened.
 * A tied source is an operand of its own. Instructions with the same operands share one shape.
 */
export interface Shape {
  readonly defCount: number;
  /** By operand: its register class, or -1 if it is no register. */
  readonly classes: readonly number[];
  /** By result: the operand that must be in the same register, or -1. */
  readonly tiedUses: readonly number[];
  /** A bit for each result that is written before the sources are read. */
  readonly earlyClobbers: number;
  readonly implicitDefs: readonly number[];
  readonly implicitUses: readonly number[];
}

/** What the build generates from a target's description. Lists by instruction start at `FIRST_TARGET_OPCODE`. */
export interface InstructionTables {
  /** Separated by spaces, since only dumps need them. */
  readonly names: string;
  readonly traits: ArrayLike<number>;
  readonly shapeIndexes: ArrayLike<number>;
  readonly shapes: readonly Shape[];
}

export class InstructionInfo {
  /** One past the last opcode. */
  readonly opcodeLimit: number;
  /** By opcode; undefined for a generic one. */
  readonly shapes: (Shape | undefined)[];
  private names: string[] | undefined = undefined;

  constructor(readonly tables: InstructionTables) {
    this.opcodeLimit = FIRST_TARGET_OPCODE + tables.traits.length;
    this.shapes = new Array(this.opcodeLimit).fill(undefined);
    const { shapes, shapeIndexes } = tables;
    for (let row = 0; row < shapeIndexes.length; row++) this.shapes[FIRST_TARGET_OPCODE + row] = shapes[shapeIndexes[row]];
  }

  name(opcode: number): string {
    this.names ??= this.tables.names.split(' ');
    return this.names[opcode - FIRST_TARGET_OPCODE];
  }

  traits(opcode: number): Trait {
    return this.tables.traits[opcode - FIRST_TARGET_OPCODE];
  }

  shape(opcode: number): Shape {
    return this.shapes[opcode] as Shape;
  }

  operandClass(opcode: number, index: number): RegClass {
    const { classes } = this.shape(opcode);
    return index < classes.length ? (classes[index] as RegClass) : NO_CLASS;
  }
}
