; RUN: run-program -O0 %s | FileCheck %s
; RUN: run-program -O2 %s | FileCheck %s
; RUN: tinsel llc %s -o - | FileCheck %s --check-prefix=ASM
; Intrinsics that look at the frame, set the rounding mode, chain carries and trap.

@format = private constant [5 x i8] c"%ld\0A\00"
declare i32 @printf(ptr, ...)
declare i32 @fegetround()
declare void @exit(i32)

define void @show(i64 %value) noinline {
  call i32 (ptr, ...) @printf(ptr @format, i64 %value)
  ret void
}

define void @handler(i8 zeroext %kind) {
  %wide = zext i8 %kind to i64
  call void @show(i64 %wide)
  call void @exit(i32 0)
  unreachable
}

; ASM-LABEL: collect:
; ASM: pushq %rbp
; ASM: pushq %r15
; ASM: pushq %r12
; ASM: pushq %rbx
define void @collect() {
  call void @llvm.eh.unwind.init()
  ret void
}

; The C library reads the x87 mode, and get.rounding reads SSE's.
define void @round(i32 %mode) noinline {
  call void @llvm.set.rounding(i32 %mode)
  %sse = call i32 @llvm.get.rounding()
  %x87 = call i32 @fegetround()
  %sum = add i32 %sse, %x87
  %wide = zext i32 %sum to i64
  call void @show(i64 %wide)
  ret void
}

define i32 @main() {
  call void @collect()
  %sp = call i64 @llvm.read_register.i64(metadata !0)
  %bp = call i64 @llvm.read_register.i64(metadata !1)
  %cfa = call ptr @llvm.eh.dwarf.cfa(i32 0)
  %top = ptrtoint ptr %cfa to i64
  %distance = sub i64 %top, %bp
; CHECK: 16
  call void @show(i64 %distance)
  %frame = sub i64 %bp, %sp
  %pages = lshr i64 %frame, 12
; CHECK-NEXT: 0
  call void @show(i64 %pages)
; CHECK-NEXT: 3072
  call void @round(i32 0)
; CHECK-NEXT: 2050
  call void @round(i32 2)
; CHECK-NEXT: 1027
  call void @round(i32 3)
; CHECK-NEXT: 1
  call void @round(i32 1)
  %sum = call { i8, i64 } @llvm.x86.addcarry.64(i8 2, i64 -1, i64 0)
  %carry = extractvalue { i8, i64 } %sum, 0
  %difference = call { i8, i32 } @llvm.x86.subborrow.32(i8 %carry, i32 50, i32 7)
  %value = extractvalue { i8, i32 } %difference, 1
  %wide = zext i32 %value to i64
; CHECK-NEXT: 42
  call void @show(i64 %wide)
; CHECK-NEXT: 200
  call void @llvm.ubsantrap(i8 200) "trap-func-name"="handler"
  ret i32 1
}

!0 = !{!"rsp"}
!1 = !{!"rbp"}
