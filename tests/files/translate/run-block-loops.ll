; REQUIRES: x86_64-linux
; RUN: run-program -O0 %s | FileCheck %s
; RUN: run-program -O2 %s | FileCheck %s
; RUN: tinsel llc %s -o - | FileCheck %s --check-prefix=ASM --implicit-check-not=memcpy --implicit-check-not=memset --implicit-check-not=memmove
; Copies and fills that the C library cannot do: through a segment, or in line with a size that is not constant.
; ASM: %fs:

@text = private constant [41 x i8] c"0123456789abcdefghijklmnopqrstuvwxyzABCD\00"
@first = global [41 x i8] zeroinitializer
@second = global [41 x i8] zeroinitializer
declare i32 @puts(ptr)

; The same memory as FS reaches it.
define ptr addrspace(257) @in_segment(ptr %p) noinline {
  %base = load i64, ptr addrspace(257) null
  %address = ptrtoint ptr %p to i64
  %offset = sub i64 %address, %base
  %result = inttoptr i64 %offset to ptr addrspace(257)
  ret ptr addrspace(257) %result
}

define void @run(i64 %all, i64 %some) noinline {
  %first = call ptr addrspace(257) @in_segment(ptr @first)
  %second = call ptr addrspace(257) @in_segment(ptr @second)
  %later = getelementptr i8, ptr addrspace(257) %second, i64 2

  ; CHECK: 0123456789abcdefghijklmnopqrstuvwxyzABCD
  call void @llvm.memcpy.p257.p0.i64(ptr addrspace(257) %first, ptr @text, i64 %all, i1 false)
  call void @llvm.memcpy.p257.p257.i64(ptr addrspace(257) %second, ptr addrspace(257) %first, i64 %all, i1 false)
  call i32 @puts(ptr @second)

  ; CHECK-NEXT: 010123456789abcdefghilmnopqrstuvwxyzABCD
  call void @llvm.memmove.p257.p257.i64(ptr addrspace(257) %later, ptr addrspace(257) %second, i64 %some, i1 false)
  call i32 @puts(ptr @second)

  ; CHECK-NEXT: 01-------------------lmnopqrstuvwxyzABCD
  call void @llvm.memset.p257.i64(ptr addrspace(257) %later, i8 45, i64 %some, i1 false)
  call i32 @puts(ptr @second)

  ; CHECK-NEXT: +++++++++++++++++++--lmnopqrstuvwxyzABCD
  call void @llvm.memcpy.inline.p0.p0.i64(ptr @first, ptr @second, i64 %all, i1 false)
  call void @llvm.memset.inline.p0.i64(ptr @first, i8 43, i64 %some, i1 false)
  call i32 @puts(ptr @first)
  ret void
}

define i32 @main() {
  call void @run(i64 40, i64 19)
  ret i32 0
}
