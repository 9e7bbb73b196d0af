; Code as a simple front end writes it, with every variable on the stack.
; Compare the machine IR after irtranslator and after mem2reg.

define i32 @gcd(i32 %x, i32 %y) nounwind {
entry:
  %a = alloca i32
  %b = alloca i32
  store i32 %x, ptr %a
  store i32 %y, ptr %b
  br label %test

test:
  %divisor = load i32, ptr %b
  %is.zero = icmp eq i32 %divisor, 0
  br i1 %is.zero, label %done, label %step

step:
  %dividend = load i32, ptr %a
  %rest = urem i32 %dividend, %divisor
  store i32 %divisor, ptr %a
  store i32 %rest, ptr %b
  br label %test

done:
  %result = load i32, ptr %a
  ret i32 %result
}
