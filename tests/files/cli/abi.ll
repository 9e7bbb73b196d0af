; RUN: tinsel abi %s | FileCheck %s --check-prefix=X64 --implicit-check-not=llvm.trap
; RUN: tinsel abi %s -march=x86 | FileCheck %s --check-prefix=X86
; RUN: tinsel abi %s -mtriple=aarch64-linux-gnu | FileCheck %s --check-prefix=A64
; RUN: tinsel abi %s -mtriple=arm64-apple-macosx | FileCheck %s --check-prefix=APPLE
; RUN: tinsel abi %s -mtriple=armv7-linux-gnueabihf | FileCheck %s --check-prefix=ARM
; RUN: tinsel abi %s -format=json -function=large -function naïve | FileCheck %s --check-prefix=JSON --implicit-check-not=printf
; RUN: not tinsel abi %s -function=absent 2>&1 | FileCheck %s --check-prefix=ABSENT
; RUN: not tinsel abi %S/Inputs/stdcall.ll 2>&1 | FileCheck %s --check-prefix=REFUSED

declare i32 @printf(ptr, ...)
declare zeroext i1 @mixed(i8 signext, i64, { float, ptr }, <2 x float>, ptr byval([5 x i32]) align 4)
declare [4 x i64] @large(double)
declare void @"naïve"()
declare void @llvm.trap()

define void @main(ptr %f) {
  call i32 (ptr, ...) @printf(ptr null, double 1.0)
  call i32 (ptr, ...) @printf(ptr null, double 2.0)
  call void (...) %f(i32 1)
  ret void
}

; X64-LABEL: @mixed: ccc i1 (i8, i64, { float, ptr }, <2 x float>, ptr)
; X64-NEXT: Value Type Bits Location As
; X64-NEXT: argument 0 i8 0-7 edi i32, sign-extended
; X64-NEXT: argument 1 i64 0-63 rsi i64
; X64-NEXT: argument 2 +0 float 0-31 xmm0 float
; X64-NEXT: argument 2 +8 ptr 0-63 rdx i64
; X64-NEXT: argument 3 <2 x float> in <4 x float> 0-127 xmm1 <4 x float>
; X64-NEXT: argument 4 byval 0-159 stack+0 20 bytes
; X64-NEXT: result i1 0-0 al i8, zero-extended
; X64-NEXT: 24 bytes of stack; the callee pops none.
; X64-LABEL: call of @printf in @main
; X64: argument 1 double 0-63 xmm0 double
; X64-NEXT: constant eax 1
; X64-NOT: call of @printf
; X64: call of a pointer in @main

; X86-LABEL: @mixed:
; X86: argument 1 i64 0-31 stack+4 i32
; X86-NEXT: 32-63 stack+8 i32
; X86-LABEL: @large:
; X86: result address ptr 0-31 stack+0 i32
; X86-NEXT: argument 0 double 0-63 stack+4 double
; X86-NEXT: result ptr eax the address of the result
; X86-NEXT: 12 bytes of stack; the callee pops 4.

; A64-LABEL: call of @printf in @main
; A64: argument 1 double 0-63 d0 double

; APPLE-LABEL: call of @printf in @main
; APPLE: argument 1 double 0-63 stack+0 double

; ARM-LABEL: @mixed:
; ARM: argument 1 i64 0-31 r2 i32
; ARM-NEXT: 32-63 r3 i32
; ARM-LABEL: call of @printf in @main
; ARM: argument 1 double 0-31 r2 i32

; JSON: "triple": "x86_64-unknown-linux-gnu"
; JSON: "name": "large"
; JSON: "argument": 0,
; JSON-NEXT: "type": "double",
; JSON-NEXT: "mode": "direct",
; JSON: "register": "xmm0"
; JSON: "resultsInMemory": true,
; JSON-NEXT: "returnsAddressIn": "rax"
; JSON: "name": "naïve"

; ABSENT: error: the module has no function 'absent'
; REFUSED: stdcall.ll:1:{{\d+}}: error: this target does not support the calling convention 'x86_stdcallcc'
