; RUN: run-program -O0 %s
; RUN: run-program -O2 %s
; RUN: run-program -O2 -filetype=asm %s
; RUN: run-program -target=aarch64 -O2 %s
; Phis are copied in parallel: two i128 cycles on one edge, a ring longer than the callee-saved
; registers, and old phi values read by the branch and after the loop.

@in0 = internal global i128 1512366075204170947332355369683137040
@in1 = internal global i128 148873535527910577829789995009382023173
@in2 = internal global i32 0
@in3 = internal global i32 1
@in4 = internal global i32 5
@in5 = internal global i64 100
@in6 = internal global i32 23

define i128 @wide_cycles(i128 %p, i128 %q, i32 %n) noinline {
entry:
  %pq = xor i128 %p, %q
  br label %loop
loop:
  %a = phi i128 [%p, %entry], [%b, %loop]
  %b = phi i128 [%q, %entry], [%c, %loop]
  %c = phi i128 [%pq, %entry], [%a, %loop]
  %x = phi i128 [1, %entry], [%y, %loop]
  %y = phi i128 [%q, %entry], [%x, %loop]
  %i = phi i32 [%n, %entry], [%next, %loop]
  %next = sub i32 %i, 1
  %more = icmp ne i32 %i, 0
  br i1 %more, label %loop, label %done
done:
  %d = sub i128 %a, %b
  %r = add i128 %d, %x
  ret i128 %r
}

@sink = internal global i32 0
define void @touch() noinline {
  store volatile i32 1, ptr @sink
  ret void
}

define i64 @ring(i64 %seed, i32 %n) noinline {
entry:
  %s0 = add i64 %seed, 0
  %s1 = add i64 %seed, 1
  %s2 = add i64 %seed, 4
  %s3 = add i64 %seed, 9
  %s4 = add i64 %seed, 16
  %s5 = add i64 %seed, 25
  %s6 = add i64 %seed, 36
  %s7 = add i64 %seed, 49
  %s8 = add i64 %seed, 64
  %s9 = add i64 %seed, 81
  %s10 = add i64 %seed, 100
  %s11 = add i64 %seed, 121
  %s12 = add i64 %seed, 144
  %s13 = add i64 %seed, 169
  %s14 = add i64 %seed, 196
  %s15 = add i64 %seed, 225
  %s16 = add i64 %seed, 256
  %s17 = add i64 %seed, 289
  br label %loop
loop:
  %v0 = phi i64 [%s0, %entry], [%v1, %loop]
  %v1 = phi i64 [%s1, %entry], [%v2, %loop]
  %v2 = phi i64 [%s2, %entry], [%v3, %loop]
  %v3 = phi i64 [%s3, %entry], [%v4, %loop]
  %v4 = phi i64 [%s4, %entry], [%v5, %loop]
  %v5 = phi i64 [%s5, %entry], [%v6, %loop]
  %v6 = phi i64 [%s6, %entry], [%v7, %loop]
  %v7 = phi i64 [%s7, %entry], [%v8, %loop]
  %v8 = phi i64 [%s8, %entry], [%v9, %loop]
  %v9 = phi i64 [%s9, %entry], [%v10, %loop]
  %v10 = phi i64 [%s10, %entry], [%v11, %loop]
  %v11 = phi i64 [%s11, %entry], [%v12, %loop]
  %v12 = phi i64 [%s12, %entry], [%v13, %loop]
  %v13 = phi i64 [%s13, %entry], [%v14, %loop]
  %v14 = phi i64 [%s14, %entry], [%v15, %loop]
  %v15 = phi i64 [%s15, %entry], [%v16, %loop]
  %v16 = phi i64 [%s16, %entry], [%v17, %loop]
  %v17 = phi i64 [%s17, %entry], [%v0, %loop]
  %i = phi i32 [%n, %entry], [%next, %loop]
  call void @touch()
  %next = sub i32 %i, 1
  %more = icmp ne i32 %i, 0
  br i1 %more, label %loop, label %done
done:
  %m1 = mul i64 %v0, 5
  %h1 = add i64 %m1, %v1
  %m2 = mul i64 %h1, 5
  %h2 = add i64 %m2, %v2
  %m3 = mul i64 %h2, 5
  %h3 = add i64 %m3, %v3
  %m4 = mul i64 %h3, 5
  %h4 = add i64 %m4, %v4
  %m5 = mul i64 %h4, 5
  %h5 = add i64 %m5, %v5
  %m6 = mul i64 %h5, 5
  %h6 = add i64 %m6, %v6
  %m7 = mul i64 %h6, 5
  %h7 = add i64 %m7, %v7
  %m8 = mul i64 %h7, 5
  %h8 = add i64 %m8, %v8
  %m9 = mul i64 %h8, 5
  %h9 = add i64 %m9, %v9
  %m10 = mul i64 %h9, 5
  %h10 = add i64 %m10, %v10
  %m11 = mul i64 %h10, 5
  %h11 = add i64 %m11, %v11
  %m12 = mul i64 %h11, 5
  %h12 = add i64 %m12, %v12
  %m13 = mul i64 %h12, 5
  %h13 = add i64 %m13, %v13
  %m14 = mul i64 %h13, 5
  %h14 = add i64 %m14, %v14
  %m15 = mul i64 %h14, 5
  %h15 = add i64 %m15, %v15
  %m16 = mul i64 %h15, 5
  %h16 = add i64 %m16, %v16
  %m17 = mul i64 %h16, 5
  %h17 = add i64 %m17, %v17
  ret i64 %h17
}

define i32 @main() {
entry:
  %t1 = load volatile i128, ptr @in0
  %t2 = load volatile i128, ptr @in1
  %t3 = load volatile i32, ptr @in2
  %t4 = call i128 @wide_cycles(i128 %t1, i128 %t2, i32 %t3)
  %ok1 = icmp eq i128 %t4, -147361169452706406882457639639698886132
  br i1 %ok1, label %pass1, label %fail1
fail1:
  ret i32 1
pass1:
  %t5 = load volatile i128, ptr @in0
  %t6 = load volatile i128, ptr @in1
  %t7 = load volatile i32, ptr @in3
  %t8 = call i128 @wide_cycles(i128 %t5, i128 %t6, i32 %t7)
  %ok2 = icmp eq i128 %t8, 147361169452706407011584848155665747445
  br i1 %ok2, label %pass2, label %fail2
fail2:
  ret i32 2
pass2:
  %t9 = load volatile i128, ptr @in0
  %t10 = load volatile i128, ptr @in1
  %t11 = load volatile i32, ptr @in4
  %t12 = call i128 @wide_cycles(i128 %t9, i128 %t10, i32 %t11)
  %ok3 = icmp eq i128 %t12, -42535295865117307932921825928971026422
  br i1 %ok3, label %pass3, label %fail3
fail3:
  ret i32 3
pass3:
  %t13 = load volatile i64, ptr @in5
  %t14 = load volatile i32, ptr @in3
  %t15 = call i64 @ring(i64 %t13, i32 %t14)
  %ok4 = icmp eq i64 %t15, 97155570983445
  br i1 %ok4, label %pass4, label %fail4
fail4:
  ret i32 4
pass4:
  %t16 = load volatile i64, ptr @in5
  %t17 = load volatile i32, ptr @in6
  %t18 = call i64 @ring(i64 %t16, i32 %t17)
  %ok5 = icmp eq i64 %t18, 121951102950261
  br i1 %ok5, label %pass5, label %fail5
fail5:
  ret i32 5
pass5:
  ret i32 0
}
