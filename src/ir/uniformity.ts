/** Uniformity of IR. The analysis's values are the body's: its arguments and instructions. */
import { type LoopForest, NO_LOOP } from '../analysis/loops.ts';
import { type DivergenceRules, Variance } from '../analysis/uniformity/rules.ts';
import { type Phis, Role, Uniformity } from '../analysis/uniformity/uniformity.ts';
import type { Body } from './body.ts';
import { ConstantKind } from './constants.ts';
import type { IrFunction } from './globals.ts';
import { isCall, isTerminator, Opcode } from './opcodes.ts';
import { type Instruction, isConstant, type Value } from './values.ts';

export interface IrDivergenceRules extends DivergenceRules {
  isDivergentArgument(fn: IrFunction, index: number): boolean;
  /** Whether a constraint of inline assembly, without its `=`, allows only registers that the lanes share. */
  isScalarConstraint(code: string): boolean;
  /** Corrects the answer for a call of an intrinsic, a shift or an `and`, from what the target knows of the function. */
  refine(body: Body, inst: Instruction, variance: Variance): Variance;
}

/** Intrinsics that load through their first argument. */
const LOADS = /^(masked\.(load|gather|expandload)|vp\.(load|gather)|matrix\.column\.major\.load)(\.|$)/;

export class IrUniformity implements Phis {
  readonly values = new Uniformity(this);
  private readonly byIntrinsic = new Map<IrFunction, Variance>();

  constructor(
    private readonly body: Body,
    private readonly rules: IrDivergenceRules,
  ) {}

  /** For the function that the body now holds. */
  compute(): void {
    const { body, values, rules } = this;
    values.clear();
    for (let i = 0; i < body.parameterCount; i++) {
      values.endValue(0, Role.Plain, rules.isDivergentArgument(body.function, i) ? Variance.Divergent : Variance.Uniform);
    }
    for (let inst = body.parameterCount as Instruction; inst < body.valueCount; inst++) {
      for (let i = 0, count = body.operandCount(inst); i < count; i++) {
        const operand = body.operand(inst, i);
        if (!isConstant(operand)) values.addInput(operand);
      }
      const opcode = body.opcode(inst);
      const block = body.block(inst);
      const isBranch = isTerminator(opcode) && body.successorCount(block) > 1;
      values.endValue(block, isBranch ? Role.Branch : opcode === Opcode.Phi ? Role.Phi : Role.Plain, this.varianceOf(inst, opcode));
    }
    values.solve(body.cfg);
  }

  /** An undefined value can be taken for any other, and a phi that otherwise has only itself keeps its one value. */
  hasChoice(value: number, loops: LoopForest, loop: number): boolean {
    const { body } = this;
    const phi = value as Instruction;
    let seen: Value | undefined;
    for (let i = 0; i < body.operandCount(phi); i++) {
      const incoming = body.operand(phi, i);
      if (loop === NO_LOOP ? incoming === phi : !loops.contains(loop, body.incomingBlock(phi, i))) continue;
      if (isConstant(incoming) && body.module.constants.isUndefined(incoming)) continue;
      if (seen !== undefined && seen !== incoming) return true;
      seen = incoming;
    }
    return false;
  }

  private varianceOf(inst: Instruction, opcode: Opcode): Variance {
    const { body, rules } = this;
    if (isCall(opcode)) return this.varianceOfCall(inst);
    switch (opcode) {
      case Opcode.Load: {
        const space = body.module.types.addressSpace(body.type(body.operand(inst, 0)));
        return rules.isPerLaneMemory(space) ? Variance.Divergent : Variance.Inherited;
      }
      case Opcode.AtomicRmw:
      case Opcode.CmpXchg:
      case Opcode.VaArg:
      case Opcode.LandingPad:
        return Variance.Divergent;
      case Opcode.LShr:
      case Opcode.AShr:
      case Opcode.And:
        return rules.refine(body, inst, Variance.Inherited);
      case Opcode.ExtractValue:
        return this.isScalarOutput(inst) ? Variance.Uniform : Variance.Inherited;
      default:
        return Variance.Inherited;
    }
  }

  private varianceOfCall(call: Instruction): Variance {
    const { body, rules, byIntrinsic } = this;
    const callee = body.calledFunction(call);
    if (!callee) {
      const outputs = body.opcode(call) === Opcode.CallBr ? undefined : this.asmOutputs(call);
      return outputs?.every((code) => rules.isScalarConstraint(code)) ? Variance.Uniform : Variance.Divergent;
    }
    if (callee.intrinsic === '') return Variance.Divergent;
    let variance = byIntrinsic.get(callee);
    if (variance === undefined) {
      variance = this.loadsPerLane(call, callee.intrinsic) ? Variance.Divergent : rules.intrinsic(callee.intrinsic);
      byIntrinsic.set(callee, variance);
    }
    return rules.refine(body, call, variance);
  }

  private loadsPerLane(call: Instruction, intrinsic: string): boolean {
    if (!LOADS.test(intrinsic) || this.body.operandCount(call) < 2) return false;
    const { types } = this.body.module;
    return this.rules.isPerLaneMemory(types.addressSpace(types.scalar(this.body.type(this.body.operand(call, 0)))));
  }

  /** In another block, the assembly could be inside a loop that lanes leave in different rounds. */
  private isScalarOutput(extract: Instruction): boolean {
    const { body } = this;
    const call = body.operand(extract, 0) as Instruction;
    if (call < 0 || body.opcode(call) !== Opcode.Call || body.block(call) !== body.block(extract)) return false;
    const code = this.asmOutputs(call)?.[body.immediate(extract, 0)];
    return code !== undefined && this.rules.isScalarConstraint(code);
  }

  /** The constraints of the results, if the call is of inline assembly. */
  private asmOutputs(call: Instruction): string[] | undefined {
    const { constants } = this.body.module;
    const callee = this.body.callee(call);
    if (!isConstant(callee) || constants.kind(callee) !== ConstantKind.InlineAsm) return undefined;
    const constraints = constants.inlineAsm(callee).constraints.split(',');
    return constraints.filter((text) => /^=(?!\*)/.test(text)).map((text) => text.replace(/^=&?/, ''));
  }
}
