/** Checks calls: arguments against the signature, attributes against types, and the special rules of intrinsics, `asm` and `musttail`. */
import { EpochMap } from '../../support/arrays.ts';
import { Attr, type AttributeSet } from '../attributes.ts';
import type { Body } from '../body.ts';
import { CallingConvention } from '../calling-conventions.ts';
import { ConstantKind } from '../constants.ts';
import type { IrFunction } from '../globals.ts';
import { intrinsicPattern, matchIntrinsic } from '../intrinsics.ts';
import type { Module } from '../module.ts';
import { InstFlag, Opcode } from '../opcodes.ts';
import { HALF, NO_TYPE, type Type, TypeKind, type TypeTable, VOID } from '../types.ts';
import type { Constant, Instruction } from '../values.ts';
import type { TypeRules } from './type-rules.ts';

/** Checks the attributes of a parameter, an argument or a result of this type. */
export function verifyAttributes(module: Pick<Module, 'types'>, rules: TypeRules, attributes: AttributeSet, type: Type, at: number): void {
  const types = module.types;
  if (attributes.has(Attr.ZeroExt) || attributes.has(Attr.SignExt)) {
    if (attributes.has(Attr.ZeroExt) && attributes.has(Attr.SignExt)) throw rules.error(at, 'a value cannot be both zeroext and signext');
    if (!types.isInteger(types.scalar(type))) throw rules.error(at, 'zeroext and signext do not apply to %', type);
  }
  if (attributes.has(Attr.ByVal) || attributes.has(Attr.ByRef) || attributes.has(Attr.StructRet) || attributes.has(Attr.InAlloca)) {
    if (!types.isPointer(type)) throw rules.error(at, 'byval, byref, sret and inalloca do not apply to %', type);
    if (attributes.type === NO_TYPE) throw rules.error(at, 'byval, byref, sret and inalloca need a type');
  }
  if (attributes.type !== NO_TYPE) rules.object(attributes.type, at);
}

/** A bit for each argument of the intrinsic that must be a constant, or -1 if it cannot have this signature. */
export function constantArgumentsOf(types: TypeTable, intrinsic: string, signature: Type): number {
  const pattern = intrinsicPattern(intrinsic);
  const mask = pattern === undefined ? 0 : matchIntrinsic(types, signature, pattern);
  return intrinsic === 'bswap' && types.bits(types.scalar(types.returnType(signature))) % 16 !== 0 ? -1 : mask;
}

/** The constraints of inline assembly must describe its results and arguments, one each. */
export function verifyConstraints(types: TypeTable, rules: TypeRules, text: string, signature: Type, at: number): void {
  const constraints = (text === '' ? [] : text.split(',')).filter((constraint) => !/^[~!]/.test(constraint));
  const outputs = constraints.filter((constraint) => /^=(?!\*)/.test(constraint)).length;
  const type = types.returnType(signature);
  const results = type === VOID ? 0 : types.kind(type) === TypeKind.Struct ? types.count(type) : 1;
  if (outputs !== results || constraints.length - outputs !== types.count(signature) || types.isVariadic(signature)) {
    throw rules.error(at, 'the constraints of this inline assembly do not match its results and arguments');
  }
}

export class CallVerifier {
  /** By an intrinsic's index, once its declaration is checked: a bit for each argument that must be a constant. */
  private readonly constantArguments = new EpochMap<number>(-1);

  constructor(
    private readonly module: Module,
    private readonly rules: TypeRules,
  ) {}

  verify(body: Body, call: Instruction): void {
    const { module, rules } = this;
    const types = module.types;
    const at = body.sourceOffset(call);
    const signature = body.signature(call);
    const parameters = types.parameters(signature);
    const count = body.argumentCount(call);
    const callee = body.callee(call) as Constant;
    const fn = body.calledFunction(call);
    const isIntrinsic = fn !== undefined && fn.intrinsic !== '';
    rules.argumentCount(signature, count, at);
    if (!types.isPointer(body.type(callee))) throw rules.error(at, 'cannot call a value of type %', body.type(callee));
    for (let i = -1; i < count; i++) {
      const type = body.type(i < 0 ? call : body.operand(call, i));
      if (i >= 0 && i < parameters.length) rules.expect(type, parameters[i], at);
      if (type < HALF && !isIntrinsic && (i >= 0 || type !== VOID)) throw rules.error(at, 'only an intrinsic takes or returns %', type);
      const attributes = body.immediate(call, i + 2);
      if (attributes !== 0) verifyAttributes(module, rules, module.attributes.get(attributes), type, at);
    }
    if (isIntrinsic) this.verifyIntrinsic(body, call, fn);
    if (callee < 0 && module.constants.kind(callee) === ConstantKind.InlineAsm) {
      verifyConstraints(types, rules, module.constants.inlineAsm(callee).constraints, signature, at);
    } else if (body.opcode(call) === Opcode.CallBr) throw body.error(call, 'callbr is only supported for inline assembly');
    if (body.hasFlag(call, InstFlag.MustTail)) this.verifyMustTail(body, call);
  }

  private verifyIntrinsic(body: Body, call: Instruction, fn: IrFunction): void {
    const constants = this.module.constants;
    if (body.signature(call) !== fn.valueType) {
      throw this.rules.error(
        body.sourceOffset(call),
        'this intrinsic is declared as %, but called as %',
        fn.valueType,
        body.signature(call),
      );
    }
    let mask = this.constantArguments.get(fn.index);
    if (mask < 0) mask = this.verifyDeclaration(fn);
    for (let i = 0; mask !== 0; i++, mask >>= 1) {
      const argument = body.operand(call, i) as Constant;
      if ((mask & 1) === 0 || (argument < 0 && constants.kind(argument) <= ConstantKind.Float)) continue;
      throw body.error(call, `argument ${i + 1} of '@${fn.name}' must be a constant number`);
    }
  }

  private verifyDeclaration(fn: IrFunction): number {
    const types = this.module.types;
    let mask = constantArgumentsOf(types, fn.intrinsic, fn.valueType);
    if (mask < 0) throw this.module.error(fn.offset, `'@${fn.name}' cannot have the type '${types.format(fn.valueType)}'`);
    fn.parameterAttributes.slice(0, 30).forEach((attributes, index) => {
      if (attributes.has(Attr.ImmArg)) mask |= 1 << index;
    });
    this.constantArguments.set(fn.index, mask);
    return mask;
  }

  private verifyMustTail(body: Body, call: Instruction): void {
    let result = call;
    if (body.opcode((call + 1) as Instruction) === Opcode.BitCast && body.operand((call + 1) as Instruction, 0) === call) result++;
    const ret = (result + 1) as Instruction;
    const returned = body.opcode(ret) === Opcode.Ret && body.operandCount(ret) > 0 ? body.operand(ret, 0) : result;
    if (
      body.opcode(ret) !== Opcode.Ret ||
      (returned !== result && !(returned < 0 && this.module.constants.isUndefined(returned as Constant)))
    ) {
      throw body.error(call, 'a musttail call must be followed by a ret of its result');
    }
    const convention = body.callingConvention(call);
    const anySignature = convention === CallingConvention.Tail || convention === CallingConvention.SwiftTail;
    if (convention !== body.function.callingConvention || (!anySignature && body.signature(call) !== body.function.valueType)) {
      throw body.error(call, "a musttail call must have its caller's calling convention and signature");
    }
  }
}
