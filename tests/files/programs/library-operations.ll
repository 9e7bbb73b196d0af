; Formats and operations that need a library or a loop. The exit code is the number of the first check that fails.
; RUN: run-program -O0 %s
; RUN: run-program -O2 %s

define fp128 @quad_divide(fp128 %a, fp128 %b) noinline {
  %r = fdiv fp128 %a, %b
  ret fp128 %r
}

define fp128 @quad_floor(fp128 %a) noinline {
  %r = call fp128 @llvm.floor.f128(fp128 %a)
  ret fp128 %r
}

define i32 @quad_to_wide(fp128 %a) noinline {
  %w = fptoui fp128 %a to i256
  %h = lshr i256 %w, 198
  %r = trunc i256 %h to i32
  ret i32 %r
}

define x86_fp80 @extended_remainder(x86_fp80 %a, x86_fp80 %b) noinline {
  %r = frem x86_fp80 %a, %b
  ret x86_fp80 %r
}

define x86_fp80 @extended_from_unsigned(i64 %a) noinline {
  %r = uitofp i64 %a to x86_fp80
  ret x86_fp80 %r
}

define i64 @extended_to_unsigned(x86_fp80 %a) noinline {
  %r = fptoui x86_fp80 %a to i64
  ret i64 %r
}

define x86_fp80 @extended_sign(x86_fp80 %a, x86_fp80 %b) noinline {
  %r = call x86_fp80 @llvm.copysign.f80(x86_fp80 %a, x86_fp80 %b)
  ret x86_fp80 %r
}

define bfloat @brain_rounds_once(double %a) noinline {
  %r = fptrunc double %a to bfloat
  ret bfloat %r
}

define half @half_power(half %a, i32 %b) noinline {
  %r = call half @llvm.powi.f16.i32(half %a, i32 %b)
  ret half %r
}

define i32 @exponent(double %a) noinline {
  %p = call { double, i32 } @llvm.frexp.f64.i32(double %a)
  %r = extractvalue { double, i32 } %p, 1
  ret i32 %r
}

define float @scale(float %a, i64 %b) noinline {
  %r = call float @llvm.ldexp.f32.i64(float %a, i64 %b)
  ret float %r
}

define i32 @nearest(float %a) noinline {
  %r = call i32 @llvm.lround.i32.f32(float %a)
  ret i32 %r
}

define float @atomic_float(float %a, float %b) noinline {
  %p = alloca float
  store float %a, ptr %p
  %old = atomicrmw fadd ptr %p, float %b seq_cst
  %r = load float, ptr %p
  ret float %r
}

define i8 @atomic_minimum(i8 %a, i8 %b) noinline {
  %p = alloca i8
  store i8 %a, ptr %p
  %old = atomicrmw min ptr %p, i8 %b seq_cst
  %r = load i8, ptr %p
  ret i8 %r
}

define i16 @atomic_wrap(i16 %a, i16 %b) noinline {
  %p = alloca i16
  store i16 %a, ptr %p
  %old = atomicrmw udec_wrap ptr %p, i16 %b seq_cst
  %r = load i16, ptr %p
  ret i16 %r
}

define void @expect(i1 %ok, i32 %number) {
  br i1 %ok, label %pass, label %fail
fail:
  call void @exit(i32 %number)
  unreachable
pass:
  ret void
}

define i32 @main() {
  %quad_divide = call fp128 @quad_divide(fp128 0xL00000000000000004000800000000000, fp128 0xL00000000000000004000000000000000)
  %ok1 = fcmp oeq fp128 %quad_divide, 0xL00000000000000003FFF800000000000
  call void @expect(i1 %ok1, i32 1)
  %quad_floor = call fp128 @quad_floor(fp128 0xL00000000000000003FFF800000000000)
  %ok2 = fcmp oeq fp128 %quad_floor, 0xL00000000000000003FFF000000000000
  call void @expect(i1 %ok2, i32 2)
  %quad_to_wide = call i32 @quad_to_wide(fp128 0xL000000000000000040C7000000000000)
  %ok3 = icmp eq i32 %quad_to_wide, 4
  call void @expect(i1 %ok3, i32 3)
  %extended_remainder = call x86_fp80 @extended_remainder(x86_fp80 0xK4001E000000000000000, x86_fp80 0xK40018000000000000000)
  %ok4 = fcmp oeq x86_fp80 %extended_remainder, 0xK4000C000000000000000
  call void @expect(i1 %ok4, i32 4)
  %extended_from_unsigned = call x86_fp80 @extended_from_unsigned(i64 -1)
  %ok5 = fcmp oeq x86_fp80 %extended_from_unsigned, 0xK403EFFFFFFFFFFFFFFFF
  call void @expect(i1 %ok5, i32 5)
  %extended_to_unsigned = call i64 @extended_to_unsigned(x86_fp80 0xK403EFFFFFFFFFFFFFFFF)
  %ok6 = icmp eq i64 %extended_to_unsigned, -1
  call void @expect(i1 %ok6, i32 6)
  %extended_sign = call x86_fp80 @extended_sign(x86_fp80 0xK40008000000000000000, x86_fp80 0xKBFFF8000000000000000)
  %ok7 = fcmp oeq x86_fp80 %extended_sign, 0xKC0008000000000000000
  call void @expect(i1 %ok7, i32 7)
  %brain_rounds_once = call bfloat @brain_rounds_once(double 0x3FF0100000001000)
  %ok8 = fcmp oeq bfloat %brain_rounds_once, 0xR3F81
  call void @expect(i1 %ok8, i32 8)
  %half_power = call half @half_power(half 0xH4000, i32 3)
  %ok9 = fcmp oeq half %half_power, 0xH4800
  call void @expect(i1 %ok9, i32 9)
  %exponent = call i32 @exponent(double 8.0)
  %ok10 = icmp eq i32 %exponent, 4
  call void @expect(i1 %ok10, i32 10)
  %scale = call float @scale(float 1.5, i64 4)
  %ok11 = fcmp oeq float %scale, 24.0
  call void @expect(i1 %ok11, i32 11)
  %nearest = call i32 @nearest(float -2.5)
  %ok12 = icmp eq i32 %nearest, -3
  call void @expect(i1 %ok12, i32 12)
  %atomic_float = call float @atomic_float(float 1.5, float 2.0)
  %ok13 = fcmp oeq float %atomic_float, 3.5
  call void @expect(i1 %ok13, i32 13)
  %atomic_minimum = call i8 @atomic_minimum(i8 5, i8 -3)
  %ok14 = icmp eq i8 %atomic_minimum, -3
  call void @expect(i1 %ok14, i32 14)
  %atomic_wrap = call i16 @atomic_wrap(i16 0, i16 9)
  %ok15 = icmp eq i16 %atomic_wrap, 9
  call void @expect(i1 %ok15, i32 15)
  ret i32 0
}

declare void @exit(i32)
declare float @llvm.ldexp.f32.i64(float, i64)
declare fp128 @llvm.floor.f128(fp128)
declare half @llvm.powi.f16.i32(half, i32)
declare i32 @llvm.lround.i32.f32(float)
declare x86_fp80 @llvm.copysign.f80(x86_fp80, x86_fp80)
declare { double, i32 } @llvm.frexp.f64.i32(double)
