/** The registers and the stack that a kernel must be launched with: the most that it, or anything that it calls, uses. */
import type { McSymbol } from '../../../mc/symbols.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { NO_BLOCK, NO_INST } from '../../../mir/operands.ts';
import { type GpuFunction, gpuFunction } from '../function-info.ts';
import { Code } from '../mc/codes.ts';
import { footprintFor } from '../waits/footprint.ts';

export class Resources {
  /** Each is one past the highest register of its kind. */
  sgprs = 0;
  vgprs = 0;
  agprs = 0;
  usesVcc = false;
  stackBytes = 0;
  /** The stack may need more than `stackBytes`. */
  hasDynamicStack = false;
  /** It may reach code that this module does not hold. */
  callsUnknown = false;

  /** Takes in all but the size of the stack. */
  include(other: Resources): void {
    this.sgprs = Math.max(this.sgprs, other.sgprs);
    this.vgprs = Math.max(this.vgprs, other.vgprs);
    this.agprs = Math.max(this.agprs, other.agprs);
    this.usesVcc ||= other.usesVcc;
    this.hasDynamicStack ||= other.hasDynamicStack;
    this.callsUnknown ||= other.callsUnknown;
  }

  use(code: number, words: number): void {
    if (code >= Code.Agpr) this.agprs = Math.max(this.agprs, code + words - Code.Agpr);
    else if (code >= Code.Vgpr) this.vgprs = Math.max(this.vgprs, code + words - Code.Vgpr);
    else if (code < Code.FlatScratch) this.sgprs = Math.max(this.sgprs, code + words);
    else if (code >> 1 === Code.Vcc >> 1) this.usesVcc = true;
  }
}

interface Node {
  readonly info: GpuFunction;
  readonly own: Resources;
  /** With the deepest chain of callees; -1 until that is known. */
  stackBytes: number;
  isOnPath: boolean;
}

export class CallGraph {
  private readonly nodes = new Map<McSymbol, Node>();
  /** The most that any function other than a kernel uses. */
  private readonly anyCallee = new Resources();

  /** Takes a function in its final form. */
  add(fn: MachineFunction): void {
    const info = gpuFunction(fn);
    const own = new Resources();
    const footprint = footprintFor(fn);
    for (let block = fn.graph.firstBlock(); block !== NO_BLOCK; block = fn.graph.blockAfter(block)) {
      for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
        footprint.read(inst);
        for (let i = 0; i < footprint.length; i++) own.use(footprint.codes[i], footprint.words[i]);
      }
    }
    own.hasDynamicStack = info.hasDynamicStack;
    own.callsUnknown = info.callsIndirectly;
    this.nodes.set(fn.symbol, { info, own, stackBytes: -1, isOnPath: false });
    if (!info.isKernel) this.anyCallee.include(own);
  }

  /** Every function that the kernel can call has been added. Unknown code may call back any of them. */
  of(kernel: McSymbol): Resources {
    const root = this.nodes.get(kernel) as Node;
    if (root.info.callees.size > 0) this.measureStack(root);
    else root.stackBytes = root.info.stackBytes;
    const total = new Resources();
    const reached = new Set([root]);
    for (const { info, own } of reached) {
      total.include(own);
      for (const callee of info.callees) {
        const node = this.nodes.get(callee);
        if (node) reached.add(node);
        else total.callsUnknown = true;
      }
    }
    if (total.callsUnknown) total.include(this.anyCallee);
    total.hasDynamicStack ||= total.callsUnknown;
    total.stackBytes = root.stackBytes;
    return total;
  }

  /** A depth-first search. A function that it meets again on its path is recursive, which counts once and leaves the stack dynamic. */
  private measureStack(root: Node): void {
    const work = [root];
    while (work.length > 0) {
      const node = work[work.length - 1];
      const callees = node.stackBytes < 0 ? [...node.info.callees].flatMap((callee) => this.nodes.get(callee) ?? []) : undefined;
      if (callees && !node.isOnPath) {
        node.isOnPath = true;
        for (const callee of callees) {
          if (callee.isOnPath) node.own.hasDynamicStack = true;
          else work.push(callee);
        }
        continue;
      }
      if (callees) node.stackBytes = node.info.stackBytes + callees.reduce((most, callee) => Math.max(most, callee.stackBytes), 0);
      node.isOnPath = false;
      work.pop();
    }
  }
}
