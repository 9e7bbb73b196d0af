; RUN: run-program -target=i386 -O0 -verify-machineinstrs %s
; RUN: run-program -target=i386 -O2 -verify-machineinstrs %s
; The program exits with 0 if all is right.

@byte = internal global i8 0

; The result leaves ESI for a slot, although the phi's low byte needs EAX to EDX.
define i32 @stored(i32 %x) noinline {
entry:
  %is = icmp eq i32 %x, 7
  br i1 %is, label %other, label %join
other:
  %made = call i32 asm sideeffect "mov $$40, %esi", "={esi}"()
  call void asm sideeffect "", "~{eax},~{ebx},~{ecx},~{edx}"()
  br label %join
join:
  %y = phi i32 [ %x, %entry ], [ %made, %other ]
  call void asm sideeffect "", "~{eax},~{ebx},~{ecx},~{edx}"()
  %low = trunc i32 %y to i8
  store volatile i8 %low, ptr @byte
  ret i32 %y
}

define i32 @main() {
  %made = call i32 @stored(i32 7)
  %wrong = icmp ne i32 %made, 40
  %status = zext i1 %wrong to i32
  ret i32 %status
}
