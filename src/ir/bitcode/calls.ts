/** Reads `call`, `invoke` and `callbr`. */
import { ConstantKind } from '../constants.ts';
import { GlobalKind } from '../globals.ts';
import { isAnnotation } from '../intrinsics.ts';
import { InstFlag, Opcode } from '../opcodes.ts';
import { METADATA, TypeKind, VOID } from '../types.ts';
import type { Constant, Value } from '../values.ts';
import { Position } from './attributes.ts';
import { decodeFlags } from './codes.ts';
import { LEFT_OUT, type OperandReader } from './operands.ts';
import type { Tables } from './tables.ts';

/** What a call packs with its calling convention. */
const enum Mark {
  Tail = 1,
  MustTail = 1 << 14,
  NoTail = 1 << 16,
  FastMath = 1 << 17,
}
const CONVENTION_MASK = 1023;

export class CallReader {
  /** The tag of a bundle that waits for its call. */
  bundle: string | undefined = undefined;

  constructor(
    private readonly tables: Tables,
    private readonly operands: OperandReader,
  ) {}

  read(opcode: Opcode): void {
    const { tables, operands } = this;
    const { stream, attributes } = tables;
    const types = tables.module.types;
    const body = operands.body;
    const list = stream.pick(attributes.lists);
    const marks = stream.next();
    let flags = InstFlag.None;
    if (opcode === Opcode.Call) {
      flags =
        marks & Mark.MustTail
          ? InstFlag.MustTail
          : marks & Mark.Tail
            ? InstFlag.Tail
            : marks & Mark.NoTail
              ? InstFlag.NoTail
              : InstFlag.None;
      if (marks & Mark.FastMath) flags |= decodeFlags(opcode, stream.next());
    } else {
      operands.addSuccessor();
      for (let count = opcode === Opcode.Invoke ? 1 : stream.next(); count > 0; count--) operands.addSuccessor();
    }
    const signature = operands.readType();
    if (types.kind(signature) !== TypeKind.Function) throw stream.damaged('a call has the wrong type');
    const callee = operands.read();
    const calleeType = operands.type;
    const intrinsic = this.intrinsicOf(operands.value(callee));
    // The bundles of `llvm.assume` are hints. Any other changes what the call does.
    if (this.bundle !== undefined && intrinsic !== 'assume') throw stream.error(`the operand bundle "${this.bundle}" is not supported`);
    this.bundle = undefined;
    if (opcode === Opcode.Call && isAnnotation(intrinsic) && types.returnType(signature) === VOID) {
      operands.instructions.push(LEFT_OUT);
      return;
    }

    body.addImmediate(attributes.at(list, Position.Function).id);
    body.addImmediate(attributes.at(list, Position.Result).id);
    const parameters = types.parameters(signature);
    for (let i = 0; i < parameters.length || stream.remaining > 0; i++) {
      body.addImmediate(attributes.at(list, Position.FirstParameter + i).id);
      if (i >= parameters.length) operands.addTyped();
      else if (parameters[i] === METADATA) body.addOperand(this.readMetadataArgument());
      else operands.addOfType(parameters[i]);
    }
    operands.addCallee(callee, calleeType);
    operands.finish(
      opcode,
      types.returnType(signature),
      flags,
      (opcode === Opcode.Invoke ? marks : marks >> 1) & CONVENTION_MASK,
      signature,
    );
  }

  private intrinsicOf(callee: Value): string {
    const constants = this.tables.module.constants;
    if (callee >= 0 || constants.kind(callee as Constant) !== ConstantKind.Global) return '';
    const global = constants.global(callee as Constant);
    return global.kind === GlobalKind.Function ? global.intrinsic : '';
  }

  private readMetadataArgument(): Constant {
    const { metadata, module } = this.tables;
    return module.metadata.argument(metadata.operand(metadata.id(this.operands.readNumber())));
  }
}
