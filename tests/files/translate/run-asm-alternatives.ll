; RUN: run-program -O0 %s | FileCheck %s
; RUN: run-program -O2 %s | FileCheck %s
; RUN: tinsel llc -mtriple=x86_64 < %s | FileCheck %s --check-prefix=CHOICE
; Constraints with alternatives, as in the optimisation barriers of Eigen ("+g,x") and Google Benchmark ("+r,m").

; A register is better than memory.
; CHOICE-LABEL: doubled:
; CHOICE: paddq %xmm0, %xmm0
define i64 @doubled(<2 x i64> %x) noinline {
  %slot = alloca <2 x i64>
  call void asm "paddq $1, $0", "=*imr|x,0"(ptr elementtype(<2 x i64>) %slot, <2 x i64> %x)
  %high = getelementptr i64, ptr %slot, i32 1
  %lane = load i64, ptr %high
  ret i64 %lane
}

@from = global [3 x i64] [i64 5, i64 6, i64 7]
@to = global [3 x i64] zeroinitializer

define i32 @main() {
; CHECK: {{^}}24{{$}}
  %twice = call i64 @doubled(<2 x i64> <i64 11, i64 12>)
  call void @show(i64 %twice)

; The second operand rules out the first alternative, for the output too.
; CHECK-NEXT: {{^}}9{{$}}
  %moved = call i64 asm "movq $1, $0", "=r|x,i|r"(i64 %twice)
  %nine = sub i64 %moved, 15
  call void @show(i64 %nine)

; A value that is tied to an output in memory goes there first.
; CHECK-NEXT: {{^}}4{{$}}
  %slot = alloca i128
  call void asm sideeffect "incq ${0:H}", "=*r|m,0"(ptr elementtype(i128) %slot, i128 u0x30000000000000000)
  %high = getelementptr i64, ptr %slot, i32 1
  %four = load i64, ptr %high
  call void @show(i64 %four)

; So does an object, unless it is there already.
; CHECK-NEXT: {{^}}8{{$}}
; CHECK-NEXT: {{^}}6{{$}}
  call void asm sideeffect "incq ${0:H}", "=*r|m,*0"(ptr elementtype([3 x i64]) @to, ptr elementtype([3 x i64]) @from)
  call void asm sideeffect "incq ${1:H}", "=*rm,*0"(ptr elementtype([3 x i64]) @to, ptr elementtype([3 x i64]) @to)
  call void asm sideeffect "", "*r|m,r|m"(ptr elementtype([3 x i64]) @to, x86_fp80 0xK3FFF8000000000000000)
  %changed = load i64, ptr getelementptr (i64, ptr @to, i32 1)
  call void @show(i64 %changed)
  %kept = load i64, ptr getelementptr (i64, ptr @from, i32 1)
  call void @show(i64 %kept)
  ret i32 0
}

@format = private constant [6 x i8] c"%lld\0A\00"
declare i32 @printf(ptr, ...)
define void @show(i64 %x) noinline {
  call i32 (ptr, ...) @printf(ptr @format, i64 %x)
  ret void
}
