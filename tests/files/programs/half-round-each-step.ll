; RUN: run-program -O0 %s
; RUN: run-program -O2 %s
; RUN: run-program -O2 -filetype=asm %s
; RUN: run-program -target=aarch64 -O2 %s
; half arithmetic rounds (and overflows) after every operation, and double -> half rounds only once.

@in0 = internal global half 0xH6C00
@in1 = internal global half 0xH3E00
@in2 = internal global half 0xH4200
@in3 = internal global half 0xH6178
@in4 = internal global half 0xH5640
@in5 = internal global float 0x3FD3333340000000
@in6 = internal global double 0x40A0020000000800

define half @add_sub(half %a, half %b) noinline {
  %s = fadd half %a, %b
  %r = fsub half %s, %a
  ret half %r
}

define half @mul_div(half %a, half %b) noinline {
  %p = fmul half %a, %b
  %r = fdiv half %p, %b
  ret half %r
}

define float @there_and_back(float %a) noinline {
  %n = fptrunc float %a to half
  %r = fpext half %n to float
  ret float %r
}

define half @from_double(double %a) noinline {
  %r = fptrunc double %a to half
  ret half %r
}

define i32 @main() {
entry:
  %t1 = load volatile half, ptr @in0
  %t2 = load volatile half, ptr @in1
  %t3 = call half @add_sub(half %t1, half %t2)
  %t4 = bitcast half %t3 to i16
  %ok1 = icmp eq i16 %t4, 0
  br i1 %ok1, label %pass1, label %fail1
fail1:
  ret i32 1
pass1:
  %t5 = load volatile half, ptr @in0
  %t6 = load volatile half, ptr @in2
  %t7 = call half @add_sub(half %t5, half %t6)
  %t8 = bitcast half %t7 to i16
  %ok2 = icmp eq i16 %t8, 17408
  br i1 %ok2, label %pass2, label %fail2
fail2:
  ret i32 2
pass2:
  %t9 = load volatile half, ptr @in3
  %t10 = load volatile half, ptr @in4
  %t11 = call half @mul_div(half %t9, half %t10)
  %t12 = bitcast half %t11 to i16
  %ok3 = icmp eq i16 %t12, 31744
  br i1 %ok3, label %pass3, label %fail3
fail3:
  ret i32 3
pass3:
  %t13 = load volatile float, ptr @in5
  %t14 = call float @there_and_back(float %t13)
  %t15 = bitcast float %t14 to i32
  %ok4 = icmp eq i32 %t15, 1050255360
  br i1 %ok4, label %pass4, label %fail4
fail4:
  ret i32 4
pass4:
  %t16 = load volatile double, ptr @in6
  %t17 = call half @from_double(double %t16)
  %t18 = bitcast half %t17 to i16
  %ok5 = icmp eq i16 %t18, 26625
  br i1 %ok5, label %pass5, label %fail5
fail5:
  ret i32 5
pass5:
  ret i32 0
}
