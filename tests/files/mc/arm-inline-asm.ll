; RUN: run-program -target=arm -O0 %s | FileCheck %s
; RUN: run-program -target=arm -O2 %s | FileCheck %s
; RUN: run-program -target=arm -O2 -filetype=asm %s | FileCheck %s

module asm ".text"
module asm ".type five, %function"
module asm "five: .fnstart"
module asm "  ldr r0, 2f"
module asm "1: ldr r0, [pc, r0]; add r0, #2; bx lr @ with a comment"
module asm "2: .word three - (1b + 8)"
module asm ".cantunwind; .fnend"

@three = internal global i32 3
@cell = global i64 4294967295, align 8
@format = private constant [6 x i8] c"%lld\0A\00"

declare i32 @five()
declare i32 @printf(ptr, ...)

define internal void @showLong(i64 %value) {
  call i32 (ptr, ...) @printf(ptr @format, i64 %value)
  ret void
}

define internal void @show(i32 %value) {
  %wide = sext i32 %value to i64
  call void @showLong(i64 %wide)
  ret void
}

define internal i32 @choose(i32 %x) {
entry:
  callbr void asm "cmp $0, #1\0Ablo ${1:l}\0Abhi ${2:l}", "r,!i,!i,~{cc}"(i32 %x) to label %one [label %zero, label %more]
one:
  ret i32 10
zero:
  ret i32 20
more:
  ret i32 30
}

define i32 @main() {
; CHECK: {{^}}5
  %five = call i32 @five()
  call void @show(i32 %five)

; An early clobber, a tie, and constants.
; CHECK-NEXT: 4151
  %sum = call i32 asm "mov $0, #7\0Aadd $0, $0, $1\0Aadd $0, $0, $2", "=&r,r,I"(i32 48, i32 4096)
  call void @show(i32 %sum)
; CHECK-NEXT: 4096
  %masked = call i32 asm "bic $0, $0, #${2:B}", "=r,0,K"(i32 %sum, i32 -256)
  call void @show(i32 %masked)
; CHECK-NEXT: 3
  %loaded = call i32 asm "ldr $0, $1", "=r,*m"(ptr elementtype(i32) @three)
  call void @show(i32 %loaded)

; 64 bits take an even register and the next, which no other operand names.
; CHECK-NEXT: 30064771065
  %product = call i64 asm "umull ${0:Q}, ${0:R}, $1, $2", "=r,{r0},r"(i32 -1, i32 7)
  call void @showLong(i64 %product)
; CHECK-NEXT: 34359738360
  %new = call { i64, i32 } asm sideeffect "1: ldrexd $0, ${0:H}, $2\0Aadds ${0:Q}, ${0:Q}, ${4:Q}\0Aadc ${0:R}, ${0:R}, ${4:R}\0Astrexd $1, $0, ${0:H}, $2\0Ateq $1, #0\0Abne 1b", "=&r,=&r,=*Q,*Q,r,~{cc}"(ptr elementtype(i64) @cell, ptr elementtype(i64) @cell, i64 %product)
  %stored = load i64, ptr @cell
  call void @showLong(i64 %stored)
; CHECK-NEXT: 38654705656
  %tied = call i64 asm "add ${0:R}, ${1:R}, #1", "=r,0"(i64 %stored)
  call void @showLong(i64 %tied)

; CHECK-NEXT: 3
  %root = call double asm "vsqrt.f64 ${0:P}, ${1:P}", "=w,w"(double 9.0)
  %whole = call i32 asm "vcvt.s32.f64 s15, $1\0Avmov $0, s15", "=r,w,~{s15}"(double %root)
  call void @show(i32 %whole)

; The function goes on after the pool.
; CHECK-NEXT: 305419896
  %literal = call i32 asm "ldr $0, =0x12345678", "=r"()
  call void @show(i32 %literal)

; CHECK-NEXT: 20
; CHECK-NEXT: 10
; CHECK-NEXT: 30
  %a = call i32 @choose(i32 0)
  call void @show(i32 %a)
  %b = call i32 @choose(i32 1)
  call void @show(i32 %b)
  %c = call i32 @choose(i32 2)
  call void @show(i32 %c)
  ret i32 0
}
