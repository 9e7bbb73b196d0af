$once = comdat any

@once = linkonce_odr global i32 0, comdat
@overridden = global i32 2
@tentative = global i32 3
@member = internal constant i32 21, section "members"

@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @count, ptr @once }]
@llvm.used = appending global [1 x ptr] [ptr @member], section "llvm.metadata"

define internal void @count() comdat($once) {
  atomicrmw add ptr @once, i32 1 monotonic
  ret void
}
