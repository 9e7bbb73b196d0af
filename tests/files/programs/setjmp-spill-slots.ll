; RUN: run-program -O0 %s
; RUN: run-program -O2 %s
; RUN: run-program -O2 -filetype=asm %s
; RUN: run-program -target=aarch64 -O2 %s
; Values computed before setjmp and read only after longjmp keep their spill slots, although the
; first path needs many slots of its own.


@jump_buffer = internal global [1024 x i8] zeroinitializer, align 16
declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32) noreturn
@counter = internal global i64 0
@sink = internal global i64 0

define i64 @next() noinline {
  %old = load volatile i64, ptr @counter
  %new = add i64 %old, 7
  store volatile i64 %new, ptr @counter
  ret i64 %new
}

define i64 @guarded() noinline {
entry:
  %a0 = call i64 @next()
  %a1 = call i64 @next()
  %a2 = call i64 @next()
  %a3 = call i64 @next()
  %a4 = call i64 @next()
  %a5 = call i64 @next()
  %a6 = call i64 @next()
  %a7 = call i64 @next()
  %a8 = call i64 @next()
  %a9 = call i64 @next()
  %a10 = call i64 @next()
  %a11 = call i64 @next()
  %a12 = call i64 @next()
  %a13 = call i64 @next()
  %code = call i32 @_setjmp(ptr @jump_buffer) returns_twice
  %first = icmp eq i32 %code, 0
  br i1 %first, label %work, label %recover
work:
  %b0 = call i64 @next()
  %b1 = call i64 @next()
  %b2 = call i64 @next()
  %b3 = call i64 @next()
  %b4 = call i64 @next()
  %b5 = call i64 @next()
  %b6 = call i64 @next()
  %b7 = call i64 @next()
  %b8 = call i64 @next()
  %b9 = call i64 @next()
  %b10 = call i64 @next()
  %b11 = call i64 @next()
  %b12 = call i64 @next()
  %b13 = call i64 @next()
  store volatile i64 %b0, ptr @sink
  store volatile i64 %b1, ptr @sink
  store volatile i64 %b2, ptr @sink
  store volatile i64 %b3, ptr @sink
  store volatile i64 %b4, ptr @sink
  store volatile i64 %b5, ptr @sink
  store volatile i64 %b6, ptr @sink
  store volatile i64 %b7, ptr @sink
  store volatile i64 %b8, ptr @sink
  store volatile i64 %b9, ptr @sink
  store volatile i64 %b10, ptr @sink
  store volatile i64 %b11, ptr @sink
  store volatile i64 %b12, ptr @sink
  store volatile i64 %b13, ptr @sink
  call void @longjmp(ptr @jump_buffer, i32 9)
  unreachable
recover:
  %am1 = mul i64 %a0, 3
  %ah1 = add i64 %am1, %a1
  %am2 = mul i64 %ah1, 3
  %ah2 = add i64 %am2, %a2
  %am3 = mul i64 %ah2, 3
  %ah3 = add i64 %am3, %a3
  %am4 = mul i64 %ah3, 3
  %ah4 = add i64 %am4, %a4
  %am5 = mul i64 %ah4, 3
  %ah5 = add i64 %am5, %a5
  %am6 = mul i64 %ah5, 3
  %ah6 = add i64 %am6, %a6
  %am7 = mul i64 %ah6, 3
  %ah7 = add i64 %am7, %a7
  %am8 = mul i64 %ah7, 3
  %ah8 = add i64 %am8, %a8
  %am9 = mul i64 %ah8, 3
  %ah9 = add i64 %am9, %a9
  %am10 = mul i64 %ah9, 3
  %ah10 = add i64 %am10, %a10
  %am11 = mul i64 %ah10, 3
  %ah11 = add i64 %am11, %a11
  %am12 = mul i64 %ah11, 3
  %ah12 = add i64 %am12, %a12
  %am13 = mul i64 %ah12, 3
  %ah13 = add i64 %am13, %a13
  ret i64 %ah13
}

define i32 @main() {
entry:
  %t1 = call i64 @guarded()
  %ok1 = icmp eq i64 %t1, 25110533
  br i1 %ok1, label %pass1, label %fail1
fail1:
  ret i32 1
pass1:
  %t2 = load volatile i64, ptr @sink
  %ok2 = icmp eq i64 %t2, 196
  br i1 %ok2, label %pass2, label %fail2
fail2:
  ret i32 2
pass2:
  ret i32 0
}
