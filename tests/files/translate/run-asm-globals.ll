; RUN: run-program -O2 %s | FileCheck %s
; RUN: run-program -O2 -target=i386 %s | FileCheck %s
; RUN: run-program -O0 -target=i386 -filetype=asm %s | FileCheck %s
; RUN: run-program -O2 -target=i386 -relocation-model=static %s | FileCheck %s
; Tables as operands in memory, as in libyuv, and too few registers to give each its own. The last must come through the GOT.

@ones = internal constant i32 1
@tens = private constant [3 x i32] [i32 0, i32 20, i32 0]
@word = internal constant [3 x i32] [i32 0, i32 0, i32 300]
@thousands = dso_local global i32 4000
@shared = global i32 50000

; CHECK: {{^}}54321 20 54350{{$}}
define i32 @main() {
  %sum = call i32 asm "movl $1, $0; addl $2, $0; addl ${3:H}, $0; addl $4, $0; addl $5, $0",
    "=&r,*m,*m,*m,*m,*m,~{ecx},~{edx},~{edi},~{flags}"(
    ptr elementtype(i32) @ones, ptr elementtype(i32) getelementptr (i32, ptr @tens, i32 1), ptr elementtype([3 x i32]) @word,
    ptr elementtype(i32) @thousands, ptr elementtype(i32) @shared)
  %twenty = call i32 asm inteldialect "mov $0, $1", "=r,*m"(ptr elementtype(i32) getelementptr (i32, ptr @tens, i32 1))
  ; Inputs that may be in registers go to memory when none is left.
  %slot = alloca i32
  call void asm "movl $2, %eax; addl $3, %eax; addl $4, %eax; addl %eax, $0",
    "=*rm,0,rm,rm,imr,~{eax},~{ebx},~{ecx},~{edx},~{edi},~{flags}"(ptr elementtype(i32) %slot, i32 2, i32 %sum, i32 %twenty, i32 7)
  %more = load i32, ptr %slot
  call i32 (ptr, ...) @printf(ptr @format, i32 %sum, i32 %twenty, i32 %more)
  ret i32 0
}

@format = private constant [10 x i8] c"%d %d %d\0A\00"
declare i32 @printf(ptr, ...)
