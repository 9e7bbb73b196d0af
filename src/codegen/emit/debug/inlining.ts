/** The tree of calls that were inlined into one function, with the stretches of code that each covers, its callees' included. */
import { type DebugLocation, type MetadataId, NO_METADATA, type Subprogram } from '../../../ir/metadata.ts';
import type { Module } from '../../../ir/module.ts';
import type { Label } from '../../../mc/inst.ts';
import type { CodeStreamer } from '../../../mc/streamer.ts';

const MAX_DEPTH = 2000;

export interface InlinedCall {
  readonly callee: Subprogram;
  readonly site: DebugLocation;
  readonly parent: InlinedCall | undefined;
  readonly depth: number;
  readonly children: InlinedCall[];
  /** Where each stretch starts and ends. */
  readonly bounds: Label[];
}

export class InlineTree {
  readonly roots: InlinedCall[] = [];
  /** A front end may give several calls one location. */
  private readonly bySite = new Map<MetadataId, InlinedCall[]>();
  /** The call that the last instruction is in. It and its ancestors have an open stretch. */
  private current: InlinedCall | undefined = undefined;

  constructor(
    private readonly module: Module,
    private readonly code: CodeStreamer,
    /** Of the function, for errors. */
    private readonly sourceOffset: number,
  ) {}

  /** The next instruction comes from `location`, or from none. */
  moveTo(location: DebugLocation | undefined): void {
    let entering = location && this.callOf(location, 0);
    let leaving = this.current;
    if (entering === leaving) return;
    this.current = entering;
    const here = this.code.newLabels(1);
    this.code.bind(here);
    while (entering !== leaving) {
      if (entering && (!leaving || entering.depth > leaving.depth)) {
        entering.bounds.push(here);
        entering = entering.parent;
      } else if (leaving) {
        leaving.bounds.push(here);
        leaving = leaving.parent;
      }
    }
  }

  private callOf({ scope, inlinedAt }: DebugLocation, nesting: number): InlinedCall | undefined {
    if (inlinedAt === NO_METADATA) return undefined;
    const { metadata } = this.module;
    const callee = metadata.subprogramOf(scope);
    const atSite = this.bySite.get(inlinedAt) ?? [];
    for (const call of atSite) if (call.callee === callee) return call;
    const site = metadata.location(inlinedAt);
    const parent = nesting < MAX_DEPTH ? this.callOf(site, nesting + 1) : undefined;
    const depth = parent ? parent.depth + 1 : 1;
    if (depth > MAX_DEPTH) throw this.module.error(this.sourceOffset, `inlined calls are nested more than ${MAX_DEPTH} deep`);
    const call: InlinedCall = { callee, site, parent, depth, children: [], bounds: [] };
    (parent?.children ?? this.roots).push(call);
    this.bySite.set(inlinedAt, [...atSite, call]);
    return call;
  }
}
