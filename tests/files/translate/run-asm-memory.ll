; RUN: run-program -O0 %s | FileCheck %s
; RUN: run-program -O2 %s | FileCheck %s
; RUN: run-program -O2 -filetype=asm -frame-pointer=all %s | FileCheck %s
; Assembly that leaves one register free, as libsecp256k1's does, can still have many operands in memory.

define i64 @sum(ptr %middle) noinline {
  %first = alloca i64
  %pair = alloca [2 x i64], align 64
  %second = getelementptr i64, ptr %pair, i32 1
  %before = getelementptr i64, ptr %middle, i32 -1
  %after = getelementptr i64, ptr %middle, i32 1
  store i64 1, ptr %first
  store i64 20, ptr %second
  call void asm sideeffect "movq $2, %rax; addq $3, %rax; addq $4, %rax; addq ${4:H}, %rax; addq $1, %rax; addq %rax, $0",
    "=*m,*m,*m,*m,*m,*m,~{rax},~{rbx},~{rcx},~{rdx},~{rsi},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15},~{flags}"(
    ptr elementtype(i64) %first, ptr elementtype(i64) %second, ptr elementtype(i64) %before, ptr elementtype(i64) %middle,
    ptr elementtype(i128) %after, ptr elementtype(i64) %first)
  call void asm sideeffect inteldialect "mov rax, $1\0Aadd $0, rax", "=*m,*m,*m,~{rax},~{flags}"(
    ptr elementtype(i64) %first, ptr elementtype(i64) %before, ptr elementtype(i64) %first)
  %total = load i64, ptr %first
  ret i64 %total
}

@numbers = global [4 x i64] [i64 300, i64 4000, i64 50000, i64 600000]
@format = private constant [6 x i8] c"%lld\0A\00"
declare i32 @printf(ptr, ...)

; CHECK: {{^}}654621{{$}}
define i32 @main() {
  %total = call i64 @sum(ptr getelementptr (i64, ptr @numbers, i32 1))
  call i32 (ptr, ...) @printf(ptr @format, i64 %total)
  ret i32 0
}
