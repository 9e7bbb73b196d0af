; Two modules link into one program: constructors run by priority, one copy of a group survives, and aliases and ifuncs resolve.
; RUN: run-program -O0 %s %S/Inputs/linkage-other.ll | FileCheck %s --match-full-lines
; RUN: run-program -O2 -function-sections -data-sections %s %S/Inputs/linkage-other.ll | FileCheck %s --match-full-lines
; RUN: run-program -O2 -filetype=asm %s %S/Inputs/linkage-other.ll | FileCheck %s --match-full-lines

$once = comdat any

@format = private unnamed_addr constant [4 x i8] c"%d\0A\00"
@once = linkonce_odr global i32 0, comdat
@overridden = weak global i32 1
@absent = extern_weak global i32
@tentative = common global i32 0
@table = internal constant [3 x i32] [i32 10, i32 11, i32 12]
@last = alias i32, getelementptr (i32, ptr @middle, i64 1)
@middle = internal alias i32, getelementptr (i32, ptr @table, i64 1)
@chosen = ifunc i32 (), ptr @choose
@member = internal constant i32 20, section "members"
@__start_members = external global i32
@__stop_members = external global i32

@llvm.global_ctors = appending global [3 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @count, ptr @once },
  { i32, ptr, ptr } { i32 1000, ptr @second, ptr null },
  { i32, ptr, ptr } { i32 200, ptr @first, ptr null }
]
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @goodbye, ptr null }]
@llvm.used = appending global [1 x ptr] [ptr @member], section "llvm.metadata"

declare i32 @printf(ptr, ...)

define internal void @show(i32 %n) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %n)
  ret void
}

define internal void @showAt(ptr %p) {
  %n = load i32, ptr %p
  call void @show(i32 %n)
  ret void
}

; CHECK: 200
define internal void @first() {
  call void @show(i32 200)
  ret void
}

; CHECK-NEXT: 1000
define internal void @second() {
  call void @show(i32 1000)
  ret void
}

define internal void @count() comdat($once) {
  atomicrmw add ptr @once, i32 1 monotonic
  ret void
}

define internal ptr @choose() {
  ret ptr @tagged
}

define internal i32 @tagged() prefix i32 77 {
  ret i32 42
}

define i32 @main() {
; CHECK-NEXT: 1
  call void @showAt(ptr @once)
; CHECK-NEXT: 2
  call void @showAt(ptr @overridden)
; CHECK-NEXT: 3
  call void @showAt(ptr @tentative)
; CHECK-NEXT: 0
  %present = icmp ne ptr @absent, null
  %flag = zext i1 %present to i32
  call void @show(i32 %flag)
; CHECK-NEXT: 12
  call void @showAt(ptr @last)
; CHECK-NEXT: 42
  %answer = call i32 @chosen()
  call void @show(i32 %answer)
; CHECK-NEXT: 77
  call void @showAt(ptr getelementptr (i32, ptr @tagged, i64 -1))
; CHECK-NEXT: 20
; CHECK-NEXT: 21
  call void @showAt(ptr @__start_members)
  call void @showAt(ptr getelementptr (i32, ptr @__stop_members, i64 -1))
  ret i32 0
}

; CHECK-NEXT: -1
define internal void @goodbye() {
  call void @show(i32 -1)
  ret void
}
