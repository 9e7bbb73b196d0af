; A double waits on the stack for an instruction whose narrower result is tied to it. All eight bytes must come back.
; RUN: run-program -O2 %s

@third = global double 0x3FD5555555555555

define void @clobber() noinline {
  ret void
}

define i32 @main() {
  %x = load volatile double, ptr @third
  call void @clobber()
  %near = fptrunc double %x to float
  store volatile float %near, ptr @third
  call void @clobber()
  store volatile double %x, ptr @third
  %wrong = fcmp une float %near, 0x3FD5555560000000
  %r = zext i1 %wrong to i32
  ret i32 %r
}
