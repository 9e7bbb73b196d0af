; RUN: tinsel llc < %s | FileCheck %s
; RUN: tinsel llc -frame-pointer=non-leaf < %s | FileCheck %s --check-prefix=POINTER

; CHECK-LABEL: red_zone:
; CHECK-NOT: subq
; CHECK: movl %edi, -{{[0-9]+}}(%rsp)
; POINTER-LABEL: red_zone:
; POINTER-NOT: %rbp
define void @red_zone(i32 %x) {
  %cell = alloca i32
  store volatile i32 %x, ptr %cell
  ret void
}

; CHECK-LABEL: no_red_zone:
; CHECK: {{subq|pushq}}
; CHECK: movl %edi, {{[0-9]*}}(%rsp)
define void @no_red_zone(i32 %x) noredzone {
  %cell = alloca i32
  store volatile i32 %x, ptr %cell
  ret void
}

; CHECK-LABEL: saves:
; CHECK: pushq %rbx
; CHECK-NEXT: .cfi_def_cfa_offset 16
; CHECK: callq use
; CHECK: popq %rbx
; CHECK-NEXT: .cfi_def_cfa_offset 8
; CHECK-NEXT: retq
; POINTER-LABEL: saves:
; POINTER: pushq %rbp
; POINTER: movq %rsp, %rbp
define ptr @saves(ptr %p) {
  call void @use(ptr %p)
  ret ptr %p
}

; Locals are reached through a third pointer when the frame is realigned and the stack pointer moves too.
; CHECK-LABEL: base_pointer:
; CHECK: andq $-64, %rsp
; CHECK-NEXT: movq %rsp, [[BASE:%r[0-9a-z]+]]
; CHECK: movq [[BASE]], %rdi
; CHECK: leaq -8(%rbp), %rsp
define void @base_pointer(i64 %n) {
  %aligned = alloca i8, align 64
  %dynamic = alloca i8, i64 %n
  call void @use(ptr %dynamic)
  call void @use(ptr %aligned)
  ret void
}

; CHECK-LABEL: probed:
; CHECK: leaq -98304(%rsp), %r11
; CHECK: [[LOOP:\.L[A-Za-z0-9_]+]]:
; CHECK-NEXT: subq $4096, %rsp
; CHECK-NEXT: movl $0, (%rsp)
; CHECK-NEXT: cmpq %r11, %rsp
; CHECK-NEXT: jne [[LOOP]]
define void @probed() "probe-stack"="inline-asm" {
  %large = alloca [100000 x i8]
  call void @use(ptr %large)
  ret void
}

declare void @use(ptr)
