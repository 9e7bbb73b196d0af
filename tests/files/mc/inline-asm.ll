; RUN: run-program -O0 %s | FileCheck %s
; RUN: run-program -O2 %s | FileCheck %s
; RUN: run-program -O2 -filetype=asm %s | FileCheck %s

module asm ".macro twice reg"
module asm "  add \5Creg, \5Creg"
module asm ".endm"
module asm ".text"
module asm "five: .cfi_startproc"
module asm "  movl three(%rip), %eax; addl $2, %eax; ret"
module asm ".cfi_endproc"

@three = internal global i32 3
@pair = private global [2 x i64] [i64 11, i64 12]
@format = private constant [5 x i8] c"%ld\0A\00"

declare i32 @five()
declare i32 @printf(ptr, ...)

define internal void @show(i64 %value) {
  call i32 (ptr, ...) @printf(ptr @format, i64 %value)
  ret void
}

define internal i64 @choose(i32 %x) {
entry:
  %out = callbr i64 asm "movq $$100, $0; cmpl $$1, $1; je ${2:l}; ja ${3:l}", "=&r,r,!i,!i,~{flags}"(i32 %x) to label %zero [label %one, label %join]
zero:
  br label %join
one:
  %more = add i64 %out, 1
  br label %join
join:
  %result = phi i64 [ %out, %zero ], [ %more, %one ], [ 102, %entry ]
  ret i64 %result
}

define i32 @main() {
; CHECK: {{^}}5{{$}}
  %five = call i32 @five()
  %wide = zext i32 %five to i64
  call void @show(i64 %wide)

; CHECK-NEXT: {{^}}14{{$}}
  %doubled = call i64 asm "twice $0; addq $2, $0", "=r,0,i,~{flags}"(i64 %wide, i32 4)
  call void @show(i64 %doubled)

; CHECK-NEXT: {{^}}1285{{$}}
  %bytes = call i64 asm "xorl ${0:k}, ${0:k}; movb ${1:b}, ${0:h}; movb ${1:b}, ${0:b}", "=&Q,Q,~{flags}"(i64 %wide)
  call void @show(i64 %bytes)

; CHECK-NEXT: {{^}}23{{$}}
  %slot = alloca i64
  call void asm "movq $1, %rax; addq ${1:H}, %rax; movq %rax, $0", "=*m,*m,~{rax},~{flags}"(ptr elementtype(i64) %slot, ptr elementtype([2 x i64]) @pair)
  %sum = load i64, ptr %slot
  call void @show(i64 %sum)

; CHECK-NEXT: {{^}}1{{$}}
; CHECK-NEXT: {{^}}0{{$}}
  %flags = call { i64, i8 } asm "cmpq $3, $2", "={@ccb},={@ccz},r,er,~{flags}"(i64 %wide, i64 4294967296)
  %below = extractvalue { i64, i8 } %flags, 0
  %equal = extractvalue { i64, i8 } %flags, 1
  %equal.wide = zext i8 %equal to i64
  call void @show(i64 %below)
  call void @show(i64 %equal.wide)

; CHECK-NEXT: {{^}}27{{$}}
  %intel = call i64 asm inteldialect "lea $0, [$1 + 2*$1]\0Aadd $0, qword ptr [rip + ${2:c} + 8]", "=r,r,i,~{flags}"(i64 %wide, ptr @pair)
  call void @show(i64 %intel)

; CHECK-NEXT: {{^}}15{{$}}
  %loop = call i64 asm "xorl ${0:k}, ${0:k}; movq $1, %rcx; .p2align 4\0A.Lloop${:uid}: addq %rcx, $0; decq %rcx; $(jnz$|bad$) .Lloop${:uid}", "=&r,r,~{rcx},~{flags}"(i64 %wide)
  call void @show(i64 %loop)

; CHECK-NEXT: {{^}}-9{{$}}
  %table = call i64 asm ".pushsection .rodata; 1: .quad ${1:n}; .long 2f - .; .popsection; 2: movq 1b(%rip), $0", "=r,n"(i64 9)
  call void @show(i64 %table)

; CHECK-NEXT: {{^}}100{{$}}
; CHECK-NEXT: {{^}}101{{$}}
; CHECK-NEXT: {{^}}102{{$}}
  %a = call i64 @choose(i32 0)
  call void @show(i64 %a)
  %b = call i64 @choose(i32 1)
  call void @show(i64 %b)
  %c = call i64 @choose(i32 2)
  call void @show(i64 %c)
  ret i32 0
}
