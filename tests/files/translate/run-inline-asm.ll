; RUN: run-program -O0 %s | FileCheck %s
; RUN: run-program -O2 %s | FileCheck %s
; With an empty template, an output holds whatever input shares its register.

define i32 @main() {
; CHECK: {{^}}7{{$}}
  %tied = call i64 asm "", "=r,0,~{memory},~{dirflag},~{flags}"(i64 7)
  call void @show(i64 %tied)

; CHECK-NEXT: {{^}}-1{{$}}
  %pair = call { i64, i64 } asm "", "={cx},={dx},{dx},{cx},i,~{rbx}"(i64 10, i64 9, i32 5)
  %c = extractvalue { i64, i64 } %pair, 0
  %d = extractvalue { i64, i64 } %pair, 1
  %difference = sub i64 %c, %d
  call void @show(i64 %difference)

; CHECK-NEXT: {{^}}4607182418800017408{{$}}
  %bits = call i64 asm "", "={rax},{rax}"(double 1.0)
  call void @show(i64 %bits)

; CHECK-NEXT: {{^}}12{{$}}
  %slot = alloca i64
  %vector = call <2 x i64> asm "", "=x,0"(<2 x i64> <i64 11, i64 12>)
  %lane = extractelement <2 x i64> %vector, i32 1
  call void asm sideeffect "", "=*r,0"(ptr elementtype(i64) %slot, i64 %lane)
  call void asm sideeffect "", "=*m,*m,m"(ptr elementtype(i64) %slot, ptr elementtype(i64) %slot, i32 4)
  %stored = load i64, ptr %slot
  callbr void asm sideeffect "", "!i"() to label %onward [label %jumped]
onward:
  call void @show(i64 %stored)
  ret i32 0
jumped:
  ret i32 1
}

@format = private constant [6 x i8] c"%lld\0A\00"
declare i32 @printf(ptr, ...)
define void @show(i64 %x) noinline {
  call i32 (ptr, ...) @printf(ptr @format, i64 %x)
  ret void
}
