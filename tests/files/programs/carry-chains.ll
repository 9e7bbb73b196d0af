; RUN: run-program -O0 %s
; RUN: run-program -O2 %s
; RUN: run-program -O2 -filetype=asm %s
; RUN: run-program -target=aarch64 -O2 %s
; Carries and borrows pass between the words of i128/i192 add and sub, and wide comparisons treat
; the low word as unsigned.

@in0 = internal global i128 1512366075204170947332355369683137040
@in1 = internal global i128 148873535527910577829789995009382023173
@in2 = internal global i128 92233720368547758083
@in3 = internal global i128 9
@in4 = internal global i128 129127208515966861312
@in5 = internal global i128 2
@in6 = internal global i192 340282366920938463463374607431768211450
@in7 = internal global i192 11
@in8 = internal global i128 83010348331692982272
@in9 = internal global i128 73786976294838206465
@in10 = internal global i128 -1

define i128 @add128(i128 %a, i128 %b) noinline {
  %r = add i128 %a, %b
  ret i128 %r
}

define i128 @sub128(i128 %a, i128 %b) noinline {
  %r = sub i128 %a, %b
  ret i128 %r
}

define i192 @add192(i192 %a, i192 %b) noinline {
  %r = add i192 %a, %b
  ret i192 %r
}

define i1 @sgt128(i128 %a, i128 %b) noinline {
  %r = icmp sgt i128 %a, %b
  ret i1 %r
}

define i1 @ule128(i128 %a, i128 %b) noinline {
  %r = icmp ule i128 %a, %b
  ret i1 %r
}

define i32 @main() {
entry:
  %t1 = load volatile i128, ptr @in0
  %t2 = load volatile i128, ptr @in1
  %t3 = call i128 @add128(i128 %t1, i128 %t2)
  %ok1 = icmp eq i128 %t3, 150385901603114748777122350379065160213
  br i1 %ok1, label %pass1, label %fail1
fail1:
  ret i32 1
pass1:
  %t4 = load volatile i128, ptr @in2
  %t5 = load volatile i128, ptr @in3
  %t6 = call i128 @add128(i128 %t4, i128 %t5)
  %ok2 = icmp eq i128 %t6, 92233720368547758092
  br i1 %ok2, label %pass2, label %fail2
fail2:
  ret i32 2
pass2:
  %t7 = load volatile i128, ptr @in4
  %t8 = load volatile i128, ptr @in5
  %t9 = call i128 @sub128(i128 %t7, i128 %t8)
  %ok3 = icmp eq i128 %t9, 129127208515966861310
  br i1 %ok3, label %pass3, label %fail3
fail3:
  ret i32 3
pass3:
  %t10 = load volatile i192, ptr @in6
  %t11 = load volatile i192, ptr @in7
  %t12 = call i192 @add192(i192 %t10, i192 %t11)
  %ok4 = icmp eq i192 %t12, 340282366920938463463374607431768211461
  br i1 %ok4, label %pass4, label %fail4
fail4:
  ret i32 4
pass4:
  %t13 = load volatile i128, ptr @in8
  %t14 = load volatile i128, ptr @in9
  %t15 = call i1 @sgt128(i128 %t13, i128 %t14)
  %ok5 = icmp eq i1 %t15, 1
  br i1 %ok5, label %pass5, label %fail5
fail5:
  ret i32 5
pass5:
  %t16 = load volatile i128, ptr @in0
  %t17 = load volatile i128, ptr @in0
  %t18 = call i1 @sgt128(i128 %t16, i128 %t17)
  %ok6 = icmp eq i1 %t18, 0
  br i1 %ok6, label %pass6, label %fail6
fail6:
  ret i32 6
pass6:
  %t19 = load volatile i128, ptr @in10
  %t20 = load volatile i128, ptr @in1
  %t21 = call i1 @ule128(i128 %t19, i128 %t20)
  %ok7 = icmp eq i1 %t21, 0
  br i1 %ok7, label %pass7, label %fail7
fail7:
  ret i32 7
pass7:
  ret i32 0
}
