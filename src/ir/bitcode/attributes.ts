/** Reads attribute groups, each the set for one position, and the lists of them that functions and calls refer to. */
import { attributeNamed, HINT_ATTRIBUTES, KEPT_ATTRIBUTES, memoryAttribute } from '../attribute-names.ts';
import { AttributeSet, type AttributeTable } from '../attributes.ts';
import type { Type } from '../types.ts';
import type { TypeRules } from '../verify/type-rules.ts';
import { skipRange } from './codes.ts';
import type { Stream } from './stream.ts';

const enum Form {
  Flag = 0,
  Number = 1,
  Key = 3,
  KeyAndValue = 4,
  AbsentType = 5,
  Type = 6,
  Range = 7,
  Ranges = 8,
}

/** By code. */
const NAMES =
  '- align alwaysinline byval inlinehint inreg minsize naked nest noalias nobuiltin nocapture noduplicate noimplicitfloat noinline ' +
  'nonlazybind noredzone noreturn nounwind optsize readnone readonly returned returns_twice signext alignstack ssp sspreq sspstrong sret ' +
  'sanitize_address sanitize_thread sanitize_memory uwtable zeroext builtin cold optnone inalloca nonnull jumptable dereferenceable ' +
  'dereferenceable_or_null convergent safestack argmemonly swiftself swifterror norecurse inaccessiblememonly ' +
  'inaccessiblemem_or_argmemonly allocsize writeonly speculatable strictfp sanitize_hwaddress nocf_check optforfuzzing shadowcallstack ' +
  'speculative_load_hardening immarg willreturn nofree nosync sanitize_memtag preallocated nomerge null_pointer_is_valid noundef byref ' +
  'mustprogress nocallback hot noprofile vscale_range swiftasync nosanitize_coverage elementtype disable_sanitizer_instrumentation ' +
  'nosanitize_bounds allocalign allocptr allockind presplitcoroutine fn_ret_thunk_extern skipprofile memory nofpclass optdebug writable ' +
  'coro_only_destroy_when_complete dead_on_unwind range sanitize_numerical_stability initializes hybrid_patchable sanitize_realtime ' +
  'sanitize_realtime_blocking coro_elide_safe noext nodivergencesource sanitize_type captures dead_on_return sanitize_alloc_token ' +
  'nocreateundeforpoison';
/** `memory` has two bits for each kind of memory: whether it is read, and whether written. */
const READ_BITS = 0x55555555;

/** Positions in a list. Parameters follow the result. */
export const enum Position {
  Function = -1,
  Result = 0,
  FirstParameter = 1,
}

export type AttributeList = ReadonlyMap<Position, AttributeSet>;

export class AttributeReader {
  /** The first is for what has no attributes. */
  readonly lists: AttributeList[] = [new Map()];
  private readonly groups = new Map<number, readonly [Position, AttributeSet]>();
  private readonly names = NAMES.split(' ');

  constructor(
    private readonly stream: Stream,
    private readonly table: AttributeTable,
    private readonly rules: TypeRules,
    private readonly types: readonly Type[],
  ) {}

  at(list: AttributeList, position: number): AttributeSet {
    return list.get(position) ?? this.table.empty;
  }

  readGroups(): void {
    const stream = this.stream;
    while (stream.nextRecord()) {
      const [id, position] = [stream.next(), stream.next()];
      const set = new AttributeSet();
      while (stream.remaining > 0) this.readAttribute(set);
      this.groups.set(id, [position, this.table.intern(set)]);
    }
  }

  readLists(): void {
    const stream = this.stream;
    while (stream.nextRecord()) {
      const list = new Map<Position, AttributeSet>();
      while (stream.remaining > 0) {
        const group = this.groups.get(stream.next());
        if (!group) throw stream.damaged('an attribute group is not defined');
        list.set(group[0], this.table.union(this.at(list, group[0]), group[1]));
      }
      this.lists.push(list);
    }
  }

  private readAttribute(set: AttributeSet): void {
    const stream = this.stream;
    const form: Form = stream.next();
    if (form === Form.Key || form === Form.KeyAndValue) {
      set.addString(stream.terminatedString(), form === Form.Key ? '' : stream.terminatedString());
      return;
    }
    const code = stream.next();
    const name = this.names[code] ?? `number ${code}`;
    const value = form === Form.Number ? stream.big() : 0n;
    if (form === Form.Type) set.type = stream.pick(this.types);
    else if (form === Form.Range || form === Form.Ranges) {
      const count = form === Form.Range ? 1 : stream.next();
      const bits = stream.next();
      for (let i = 0; i < count; i++) skipRange(stream, bits);
    } else if (form !== Form.Flag && form !== Form.Number && form !== Form.AbsentType) throw stream.damaged('an attribute is malformed');

    if (name === 'align' || name === 'alignstack')
      set[name === 'align' ? 'alignment' : 'stackAlignment'] = this.rules.alignment(Number(value), stream.offset);
    else if (name === 'memory') {
      const effects = Number(BigInt.asIntN(32, value));
      set.addAll(memoryAttribute((effects & READ_BITS) !== 0, (effects & ~READ_BITS) !== 0));
    } else if (KEPT_ATTRIBUTES.includes(name)) set.addAll(attributeNamed(name));
    else if (!HINT_ATTRIBUTES.includes(name)) throw stream.error(`the attribute '${name}' is unknown or not supported`);
  }
}
