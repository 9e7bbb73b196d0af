; RUN: tinsel llc -mtriple=arm64-apple-macosx %s -o - | FileCheck %s

@mine = global [4 x i32] zeroinitializer
@theirs = external global i32
@thread = external thread_local global i32

; CHECK-LABEL: _own:
; CHECK: _mine@PAGE
; CHECK-NEXT: ldr w0, [{{x[0-9]+}}, _mine@PAGEOFF+8]
define i32 @own() {
  %value = load i32, ptr getelementptr (i32, ptr @mine, i64 2)
  ret i32 %value
}

; CHECK-LABEL: _imported:
; CHECK: adrp x0, _theirs@GOTPAGE
; CHECK-NEXT: ldr x0, [x0, _theirs@GOTPAGEOFF]
define ptr @imported() {
  ret ptr @theirs
}

; CHECK-LABEL: _thread_local:
; CHECK: stp x29, x30
; CHECK: adrp x0, _thread@TLVPPAGE
; CHECK-NEXT: ldr x0, [x0, _thread@TLVPPAGEOFF]
; CHECK-NEXT: ldr x17, [x0]
; CHECK-NEXT: blr x17
define ptr @thread_local() {
  ret ptr @thread
}

; CHECK-LABEL: _library:
; CHECK: ___exp10
define double @library(double %x) {
  %power = call double @llvm.exp10.f64(double %x)
  ret double %power
}

declare double @llvm.exp10.f64(double)

; With all the other scratch registers gone, a value goes in a saved one, and never in X18.
; CHECK-LABEL: _reserved:
; CHECK-NOT: x18
; CHECK: ret
define i64 @reserved(i64 %x) {
  call void asm sideeffect "", "~{x0},~{x1},~{x2},~{x3},~{x4},~{x5},~{x6},~{x7},~{x8},~{x9},~{x10},~{x11},~{x12},~{x13},~{x14},~{x15},~{x16}"()
  ret i64 %x
}

; CHECK: .subsections_via_symbols
