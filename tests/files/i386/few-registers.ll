; RUN: run-program -target=i386 -O0 -verify-machineinstrs %s
; RUN: run-program -target=i386 -O2 -verify-machineinstrs %s
; One use of a value leaves it few registers, and another instruction takes just those. The program exits with 0 if all is right.

@word = internal global i32 5
@byte = internal global i8 0
@pair = internal global i64 7, align 8

declare i32 @abs(i32)

; The address's low byte needs EAX to EDX, and so does cmpxchg8b.
define i64 @exchange(ptr %p) noinline {
  %address = ptrtoint ptr %p to i32
  %low = trunc i32 %address to i8
  store volatile i8 %low, ptr @byte
  %both = cmpxchg ptr %p, i64 7, i64 4294967305 seq_cst seq_cst
  %old = extractvalue { i64, i1 } %both, 0
  ret i64 %old
}

define i32 @operands(i32 %x) noinline {
  %low = trunc i32 %x to i8
  store volatile i8 %low, ptr @byte
  %y = call i32 asm "lea 1($1), $0", "=r,r,~{eax},~{ebx},~{ecx},~{edx}"(i32 %x)
  %again = trunc i32 %y to i8
  store volatile i8 %again, ptr @byte
  ret i32 %y
}

; The copies to ESI and from EDI come while the other four are full.
define i32 @fixed(i32 %x) noinline {
  %low = trunc i32 %x to i8
  store volatile i8 %low, ptr @byte
  %all = call { i32, i32, i32, i32, i32 } asm "lea 1(%esi,%edx), %edi", "={edi},={eax},={ebx},={ecx},={edx},1,2,3,4,{esi}"(i32 1, i32 2, i32 3, i32 4, i32 %x)
  %di = extractvalue { i32, i32, i32, i32, i32 } %all, 0
  %a = extractvalue { i32, i32, i32, i32, i32 } %all, 1
  %b = extractvalue { i32, i32, i32, i32, i32 } %all, 2
  %c = extractvalue { i32, i32, i32, i32, i32 } %all, 3
  %d = extractvalue { i32, i32, i32, i32, i32 } %all, 4
  %again = trunc i32 %di to i8
  store volatile i8 %again, ptr @byte
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %abcd = add i32 %ab, %cd
  %sum = add i32 %abcd, %di
  ret i32 %sum
}

; The call keeps the GOT's address in EBX, where the difference would be.
define i32 @table() noinline {
  %slot = alloca i32
  %other = alloca i32
  call i32 @abs(i32 0)
  %v0 = load volatile i32, ptr @word
  %v1 = load volatile i32, ptr @word
  %v2 = load volatile i32, ptr @word
  %v3 = load volatile i32, ptr @word
  %v4 = load volatile i32, ptr @word
  %v5 = load volatile i32, ptr @word
  %m = load i32, ptr @word
  %zero = sub i32 %v0, %m
  store volatile i32 %zero, ptr %slot
  store volatile i32 %v1, ptr %other
  store volatile i32 %v2, ptr %other
  store volatile i32 %v3, ptr %other
  store volatile i32 %v4, ptr %other
  store volatile i32 %v5, ptr %other
  %kept = load volatile i32, ptr %slot
  ret i32 %kept
}

define i32 @main() {
  %old = call i64 @exchange(ptr @pair)
  %new = load i64, ptr @pair
  %change = sub i64 %new, %old
  %wrong1 = icmp ne i64 %change, 4294967298
  %next = call i32 @operands(i32 1000)
  %wrong2 = icmp ne i32 %next, 1001
  %sum = call i32 @fixed(i32 1000)
  %wrong3 = icmp ne i32 %sum, 1015
  %zero = call i32 @table()
  %wrong4 = icmp ne i32 %zero, 0
  %either = or i1 %wrong1, %wrong2
  %other = or i1 %wrong3, %wrong4
  %wrong = or i1 %either, %other
  %status = zext i1 %wrong to i32
  ret i32 %status
}
