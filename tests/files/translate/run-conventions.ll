; RUN: run-program -O0 %s | FileCheck %s
; RUN: run-program -O2 %s | FileCheck %s
; Conventions in which the callee saves nearly everything still return their results, and x87 results never pile up.

define coldcc double @cold(double %x) noinline {
  call void @show(i64 1)
  %y = fadd double %x, %x
  ret double %y
}

define preserve_mostcc { i64, i64 } @most(i64 %x) noinline {
  call void @show(i64 2)
  %pair = insertvalue { i64, i64 } { i64 5, i64 poison }, i64 %x, 1
  ret { i64, i64 } %pair
}

define preserve_allcc void @all() noinline {
  call void asm sideeffect "", "~{rax},~{rsi},~{xmm1}"()
  call void @show(i64 3)
  ret void
}

define { double, double, double, float } @four() noinline {
  ret { double, double, double, float } { double 1.0, double 2.0, double 30.0, float 400.0 }
}

define i64 @arguments(i32 %count, ...) noinline {
  %list = alloca [24 x i8], align 8
  %copy = alloca [24 x i8], align 8
  call void @llvm.va_start(ptr %list)
  %a = va_arg ptr %list, i32
  call void @llvm.va_copy(ptr %copy, ptr %list)
  %b = va_arg ptr %list, x86_fp80
  %c = va_arg ptr %list, double
  %d = va_arg ptr %copy, x86_fp80
  %bd = fadd x86_fp80 %b, %d
  %a1 = sext i32 %a to i64
  %b1 = fptosi x86_fp80 %bd to i64
  %c1 = fptosi double %c to i64
  %ab = add i64 %a1, %b1
  %abc = add i64 %ab, %c1
  ret i64 %abc
}

define i32 @main(i32 %argc) {
entry:
  %kept = sitofp i32 %argc to double
; CHECK: {{^}}1{{$}}
; CHECK-NEXT: {{^}}2{{$}}
; CHECK-NEXT: {{^}}3{{$}}
; CHECK-NEXT: {{^}}47{{$}}
  %a = call coldcc double @cold(double 20.5)
  %ai = fptosi double %a to i64
  %pair = call preserve_mostcc { i64, i64 } @most(i64 %ai)
  call preserve_allcc void @all()
  %p0 = extractvalue { i64, i64 } %pair, 0
  %p1 = extractvalue { i64, i64 } %pair, 1
  %one = fptosi double %kept to i64
  %p = add i64 %p0, %p1
  %q = add i64 %p, %one
  call void @show(i64 %q)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  call { double, double, double, float } @four()
  %j = add i32 %i, 1
  %again = icmp ult i32 %j, 10
  br i1 %again, label %loop, label %end
end:
; CHECK-NEXT: {{^}}30{{$}}
  %four = call { double, double, double, float } @four()
  %third = extractvalue { double, double, double, float } %four, 2
  %t = fptosi double %third to i64
  call void @show(i64 %t)
; CHECK-NEXT: {{^}}341{{$}}
  %v = call i64 (i32, ...) @arguments(i32 3, i32 1, x86_fp80 0xK4003A000000000000000, double 300.0)
  call void @show(i64 %v)
  ret i32 0
}

declare void @llvm.va_start(ptr)
declare void @llvm.va_copy(ptr, ptr)

@format = private constant [6 x i8] c"%lld\0A\00"
declare i32 @printf(ptr, ...)
define void @show(i64 %x) noinline {
  call i32 (ptr, ...) @printf(ptr @format, i64 %x)
  ret void
}
