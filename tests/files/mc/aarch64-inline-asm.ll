; RUN: run-program -target=aarch64 -O0 %s | FileCheck %s
; RUN: run-program -target=aarch64 -O2 %s | FileCheck %s
; RUN: run-program -target=aarch64 -O2 -filetype=asm %s | FileCheck %s

module asm ".text"
module asm "five: .cfi_startproc"
module asm "  adrp x0, three; ldr w0, [x0, :lo12:three]; add w0, w0, #2; ret // with a comment"
module asm ".cfi_endproc"

@three = internal global i32 3
@cell = global i64 40
@format = private constant [5 x i8] c"%ld\0A\00"

declare i32 @five()
declare i32 @printf(ptr, ...)

define internal void @show(i64 %value) {
  call i32 (ptr, ...) @printf(ptr @format, i64 %value)
  ret void
}

define internal i64 @choose(i32 %x) {
entry:
  callbr void asm "cbz ${0:w}, ${1:l}\0Atbnz ${0:w}, #1, ${2:l}", "r,!i,!i"(i32 %x) to label %neither [label %zero, label %two]
neither:
  ret i64 10
zero:
  ret i64 20
two:
  ret i64 30
}

define i32 @main() {
; CHECK: {{^}}5
  %five = call i32 @five()
  %five.wide = zext i32 %five to i64
  call void @show(i64 %five.wide)

; An early clobber, a tie, constants, and zero as a register.
; CHECK-NEXT: 4151
  %sum = call i64 asm "mov $0, #7\0Aadd $0, $0, $1\0Aadd $0, $0, $2\0Aadd $0, $0, ${3:x}", "=&r,r,I,rZ"(i64 48, i64 4096, i64 0)
  call void @show(i64 %sum)
; CHECK-NEXT: 55
  %masked = call i64 asm "and $0, $0, $2", "=r,0,L"(i64 %sum, i64 255)
  call void @show(i64 %masked)

; CHECK-NEXT: 42
  %new = call { i64, i32 } asm sideeffect "1: ldaxr $0, $2\0Aadd $0, $0, #2\0Astlxr ${1:w}, $0, $2\0Acbnz ${1:w}, 1b", "=&r,=&r,=*Q,*Q,~{memory}"(ptr elementtype(i64) @cell, ptr elementtype(i64) @cell)
  %stored = load i64, ptr @cell
  call void @show(i64 %stored)
; CHECK-NEXT: 42
  %loaded = call i64 asm sideeffect "adrp $0, $1\0Aldr $0, [$0, :lo12:$1]", "=r,S,~{memory}"(ptr @cell)
  call void @show(i64 %loaded)

; CHECK-NEXT: 14
  %lanes = call <4 x i32> asm "mul $0.4s, $1.4s, $1.s[1]", "=w,w"(<4 x i32> <i32 1, i32 2, i32 7, i32 4>)
  %lane = extractelement <4 x i32> %lanes, i32 2
  %lane.wide = zext i32 %lane to i64
  call void @show(i64 %lane.wide)
; CHECK-NEXT: 3
  %root = call i64 asm "fsqrt d31, ${1:d}\0Afcvtzs $0, d31", "=r,w,~{v31}"(double 9.0)
  call void @show(i64 %root)

; CHECK-NEXT: 1
  %lower = call i32 asm "cmp $1, $2", "={@cclo},r,r,~{cc}"(i64 3, i64 -1)
  %lower.wide = zext i32 %lower to i64
  call void @show(i64 %lower.wide)

; The function goes on after the pool.
; CHECK-NEXT: 81985529216486895
  %literal = call i64 asm "ldr $0, =0x0123456789abcdef", "={x3}"()
  call void @show(i64 %literal)

; CHECK-NEXT: 20
; CHECK-NEXT: 10
; CHECK-NEXT: 30
  %a = call i64 @choose(i32 0)
  call void @show(i64 %a)
  %b = call i64 @choose(i32 1)
  call void @show(i64 %b)
  %c = call i64 @choose(i32 2)
  call void @show(i64 %c)
  ret i32 0
}
