/** Every attribute that LLVM 14 to 22 knows, by name. Any other is refused, since it may change what a program means. */
import { Attr, AttributeSet } from './attributes.ts';

/** Hints to optimisers, and marks for instrumentation that is already done. */
const HINTS =
  'noundef nonnull nocapture captures nofree dereferenceable dereferenceable_or_null range nofpclass initializes writable dead_on_unwind ' +
  'dead_on_return allocalign allocptr allocsize allockind noext alwaysinline argmemonly builtin inaccessiblememonly ' +
  'inaccessiblemem_or_argmemonly inlinehint jumptable mustprogress nocallback noduplicate noinline nomerge nooutline noprofile norecurse ' +
  'nosync nodivergencesource nocreateundeforpoison nosanitize_bounds nosanitize_coverage optdebug optforfuzzing skipprofile speculatable ' +
  'vscale_range presplitcoroutine coro_only_destroy_when_complete coro_elide_safe disable_sanitizer_instrumentation sanitize_address ' +
  'sanitize_hwaddress sanitize_memory sanitize_thread sanitize_type sanitize_numerical_stability sanitize_realtime ' +
  'sanitize_realtime_blocking sanitize_alloc_token';

const KEPT: Readonly<Record<string, readonly Attr[]>> = {
  zeroext: [Attr.ZeroExt],
  signext: [Attr.SignExt],
  inreg: [Attr.InReg],
  byval: [Attr.ByVal],
  byref: [Attr.ByRef],
  sret: [Attr.StructRet],
  inalloca: [Attr.InAlloca],
  preallocated: [Attr.Preallocated],
  elementtype: [],
  nest: [Attr.Nest],
  returned: [Attr.Returned],
  swiftself: [Attr.SwiftSelf],
  swiftasync: [Attr.SwiftAsync],
  swifterror: [Attr.SwiftError],
  noalias: [Attr.NoAlias],
  immarg: [Attr.ImmArg],
  noreturn: [Attr.NoReturn],
  nounwind: [Attr.NoUnwind],
  cold: [Attr.Cold],
  hot: [Attr.Hot],
  returns_twice: [Attr.ReturnsTwice],
  uwtable: [Attr.UwTable],
  optsize: [Attr.OptSize],
  minsize: [Attr.MinSize],
  optnone: [Attr.OptNone],
  ssp: [Attr.StackProtect],
  sspstrong: [Attr.StackProtectStrong],
  sspreq: [Attr.StackProtectRequired],
  naked: [Attr.Naked],
  noredzone: [Attr.NoRedZone],
  noimplicitfloat: [Attr.NoImplicitFloat],
  nonlazybind: [Attr.NonLazyBind],
  nobuiltin: [Attr.NoBuiltin],
  convergent: [Attr.Convergent],
  strictfp: [Attr.StrictFp],
  willreturn: [Attr.WillReturn],
  nocf_check: [Attr.NoCfCheck],
  null_pointer_is_valid: [Attr.NullPointerIsValid],
  safestack: [Attr.SafeStack],
  shadowcallstack: [Attr.ShadowCallStack],
  speculative_load_hardening: [Attr.SpeculativeLoadHardening],
  fn_ret_thunk_extern: [Attr.FnRetThunkExtern],
  readnone: [Attr.NoRead, Attr.NoWrite],
  readonly: [Attr.NoWrite],
  writeonly: [Attr.NoRead],
};

export const HINT_ATTRIBUTES = HINTS.split(' ');
export const KEPT_ATTRIBUTES = Object.keys(KEPT);
/** These take a type. */
export const TYPED_ATTRIBUTES = ['byval', 'byref', 'sret', 'inalloca', 'preallocated', 'elementtype'];

/** A new set with what one of `KEPT_ATTRIBUTES` stands for. */
export function attributeNamed(name: string): AttributeSet {
  const set = new AttributeSet();
  for (const attribute of KEPT[name]) set.add(attribute);
  return set;
}

/** A new set for `memory(...)`. */
export function memoryAttribute(reads: boolean, writes: boolean): AttributeSet {
  const set = new AttributeSet();
  if (!reads) set.add(Attr.NoRead);
  if (!writes) set.add(Attr.NoWrite);
  return set;
}
