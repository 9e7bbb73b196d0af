/** Where each part of each argument and result travels, as plain data. It comes from the very plans that code is made from. */
import { callingConventionName } from '../ir/calling-conventions.ts';
import type { Module } from '../ir/module.ts';
import { isCall } from '../ir/opcodes.ts';
import type { Type as IrType } from '../ir/types.ts';
import type { Instruction } from '../ir/values.ts';
import { NO_REG, type Reg } from '../mc/registers.ts';
import { elementType, isVector, laneCount, sizeInBits, type Type, typeName } from '../mir/types.ts';
import { times } from '../support/arrays.ts';
import { type Assignment, Mode, type Passing } from './calls/assignment.ts';
import type { CallPlan } from './calls/plan.ts';
import { AbiFlag } from './calls/signature.ts';
import { type CompileRequest, ModuleCompiler } from './compile.ts';
import type { Context } from './context.ts';
import { Signatures } from './translate/signatures.ts';
import { TypeLowering } from './translate/types.ts';

/** By `Mode`, and by `Extension`. */
const MODES = ['direct', 'indirect', 'byval'] as const;
const EXTENSIONS = ['any', 'sign', 'zero', 'float'] as const;

export interface PartReport {
  /** Which bits it carries: of the widened value, of the `byval` memory, or of the address of an indirect value. */
  readonly firstBit: number;
  readonly bits: number;
  readonly register?: string;
  /** From the first stack argument. */
  readonly stackOffset?: number;
  readonly stackBytes?: number;
  /** The type carried there. `byval` memory on the stack has none. */
  readonly type?: string;
  /** How the bits fill that type, if it is wider. */
  readonly extension?: (typeof EXTENSIONS)[number];
}

export interface ValueReport {
  /** The position of its argument. Results have none, nor has the address for results that travel in memory. */
  readonly argument?: number;
  /** Where it lies within a struct or an array. */
  readonly offset?: number;
  readonly type: string;
  /** The type that it becomes before it is cut into parts, if that is wider. */
  readonly widenedTo?: string;
  readonly mode: (typeof MODES)[number];
  readonly parts: readonly PartReport[];
}

export interface SignatureReport {
  /** Of the function, or of the one that is called. An indirect call has none. */
  readonly name?: string;
  /** For a call with variadic arguments, the function that makes it. */
  readonly caller?: string;
  readonly type: string;
  readonly convention: string;
  readonly arguments: readonly ValueReport[];
  /** Empty if the results travel in memory. */
  readonly results: readonly ValueReport[];
  readonly resultsInMemory: boolean;
  /** Where a function with an `sret` argument, or with results in memory, returns their address. */
  readonly returnsAddressIn?: string;
  /** Constants that the caller puts in registers besides the arguments. */
  readonly presets: readonly { readonly register: string; readonly value: number }[];
  readonly stackBytes: number;
  readonly poppedBytes: number;
}

/** Describes each function but the intrinsics, followed by each distinct call in it that has variadic arguments. Names are in bytes. */
export function reportAbi(module: Module, request: CompileRequest): SignatureReport[] {
  const { types } = module;
  const compiler = new ModuleCompiler(module, request);
  const { body } = compiler;
  const reports: SignatureReport[] = [];
  compiler.visit(
    module.functions.filter((fn) => !fn.intrinsic),
    (context) => {
      const reporter = new Reporter(module, context);
      const signatures = new Signatures(context, module, reporter.lowering);
      return (fn) => {
        context.fn.currentOrigin = -1;
        reports.push({ name: fn.name, ...reporter.signature(signatures.ofFunction(fn), fn.valueType, types.parameters(fn.valueType)) });
        if (fn.isDeclaration) return;
        module.loadBody(fn, body);
        const seen = new Set<string>();
        for (let call = body.parameterCount as Instruction; call < body.valueCount; call++) {
          if (!isCall(body.opcode(call)) || body.argumentCount(call) === types.count(body.signature(call))) continue;
          const callee = body.calledFunction(call);
          if (callee?.intrinsic) continue;
          context.fn.currentOrigin = call;
          const passed = times(body.argumentCount(call), (index) => body.type(body.operand(call, index)));
          const report = {
            name: callee?.name,
            caller: fn.name,
            ...reporter.signature(signatures.ofCall(body, call), body.signature(call), passed),
          };
          const key = JSON.stringify(report);
          if (!seen.has(key)) reports.push(report);
          seen.add(key);
        }
      };
    },
  );
  return reports;
}

class Reporter {
  readonly lowering: TypeLowering;

  constructor(
    private readonly module: Module,
    private readonly context: Context,
  ) {
    this.lowering = new TypeLowering(module, context.fn);
  }

  signature(plan: CallPlan, type: IrType, passed: readonly IrType[]): SignatureReport {
    const { types } = this.module;
    const { resultsInMemory, structReturn, convention } = plan;
    const { presets, stackBytes, poppedBytes } = plan.arguments;
    const returnsAddress = structReturn >= 0 && convention.structReturnRegister !== NO_REG && plan.results.passings.length === 0;
    return {
      type: types.format(type),
      convention: callingConventionName(plan.signature.convention),
      arguments: this.values(plan.arguments, resultsInMemory ? [types.pointer(0), ...passed] : passed, true),
      results: this.values(plan.results, [types.returnType(type)], false),
      resultsInMemory,
      returnsAddressIn: returnsAddress ? this.registerName(convention.structReturnRegister) : undefined,
      presets: presets.map(({ reg, value }) => ({ register: this.registerName(reg), value })),
      stackBytes,
      poppedBytes,
    };
  }

  private values({ passings }: Assignment, irTypes: readonly IrType[], areArguments: boolean): ValueReport[] {
    const leaves = irTypes.flatMap((type) => this.lowering.leaves(type));
    return passings.map((passing, index) => {
      const { value, mode, split } = passing;
      return {
        argument: areArguments && !(value.flags & AbiFlag.Hidden) ? value.argument : undefined,
        offset: value.flags & (AbiFlag.InArray | AbiFlag.InStruct) ? value.offset : undefined,
        type: this.module.types.format(leaves[index].irType),
        widenedTo: mode === Mode.Direct && sizeInBits(split.whole) > sizeInBits(value.type) ? irName(split.whole) : undefined,
        mode: MODES[mode],
        parts: this.parts(passing),
      };
    });
  }

  private parts({ value, mode, split, parts }: Passing): PartReport[] {
    let next = 0;
    return parts.map(({ reg, type, extension, offset, bytes }) => {
      const firstBit = next;
      const isMemory = mode === Mode.Block && reg === NO_REG;
      let bits = sizeInBits(mode === Mode.Direct ? split.piece : type);
      if (mode === Mode.Block) bits = isMemory ? bytes * 8 : Math.min(bits, value.blockBytes * 8 - firstBit);
      next += bits;
      return {
        firstBit,
        bits,
        ...(reg === NO_REG ? { stackOffset: offset, stackBytes: bytes } : { register: this.registerName(reg) }),
        type: isMemory ? undefined : irName(type),
        extension: !isMemory && sizeInBits(type) > bits ? EXTENSIONS[extension] : undefined,
      };
    });
  }

  private registerName(reg: Reg): string {
    return this.context.subtarget.registers.name(reg).toLowerCase();
  }
}

const FLOAT_NAMES: Readonly<Record<string, string>> = {
  f16: 'half',
  bf16: 'bfloat',
  f32: 'float',
  f64: 'double',
  f80: 'x86_fp80',
  f128: 'fp128',
};

function irName(type: Type): string {
  if (isVector(type)) return `<${laneCount(type)} x ${irName(elementType(type))}>`;
  return FLOAT_NAMES[typeName(type)] ?? `i${sizeInBits(type)}`;
}
