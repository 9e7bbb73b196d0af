; RUN: run-program -target=i386 -O0 -verify-machineinstrs %s
; RUN: run-program -target=i386 -O2 -verify-machineinstrs %s
; Phis, ties and calls leave values few registers. The program exits with 0 if all is right.

@byte = internal global i8 0

define i32 @result(i32 %x) noinline {
entry:
  %is = icmp eq i32 %x, 7
  br i1 %is, label %other, label %join
other:
  %made = call i32 asm sideeffect "mov $$300, $0", "=r,~{eax},~{ebx},~{ecx},~{edx}"()
  br label %join
join:
  %y = phi i32 [ %x, %entry ], [ %made, %other ]
  %low = trunc i32 %y to i8
  store volatile i8 %low, ptr @byte
  ret i32 %y
}

; The 'r' operand comes first, and must leave the last of EAX to EDX to the 'q' operand.
define i32 @mixed(i32 %x, i32 %y) noinline {
  %sum = call i32 asm "add $2, $0", "=r,0,q,~{eax},~{ebx},~{ecx}"(i32 %x, i32 %y)
  ret i32 %sum
}

; Only the first result is early, so the second can share the source's register.
define i32 @early(i32 %x) noinline "frame-pointer"="all" {
  %both = call { i32, i32 } asm "mov $2, $0; lea 1($2), $1", "=&r,=r,r,~{eax},~{ebx},~{ecx},~{edx}"(i32 %x)
  %next = extractvalue { i32, i32 } %both, 1
  ret i32 %next
}

define i32 @sum(i32 inreg %a, i32 inreg %b, i32 inreg %c) noinline {
  %ab = add i32 %a, %b
  %abc = add i32 %ab, %c
  ret i32 %abc
}

; A tail call's target needs one of the three registers that the first call's arguments fill.
define i32 @target(ptr %f) noinline {
  %first = call i32 %f(i32 inreg 1, i32 inreg 2, i32 inreg 3)
  %second = tail call i32 %f(i32 inreg %first)
  ret i32 %second
}

define i32 @first(i32 inreg %a) noinline {
  %next = add i32 %a, 1000
  ret i32 %next
}

define i32 @main() {
  %b = call i32 @result(i32 7)
  %two = call i32 @early(i32 1)
  %c = call i32 @mixed(i32 %two, i32 3)
  %d = call i32 @target(ptr @first)
  %all = call i32 @sum(i32 inreg 40, i32 inreg %b, i32 inreg %c)
  %total = add i32 %all, %d
  %wrong = icmp ne i32 %total, 2346
  %status = zext i1 %wrong to i32
  ret i32 %status
}
