; RUN: tinsel llc -mtriple=i686-linux-gnu %s -o - | FileCheck %s --check-prefixes=CHECK,PIC
; RUN: tinsel llc -march=x86 -relocation-model=static %s -o - | FileCheck %s --check-prefixes=CHECK,STATIC --implicit-check-not=@GOT

@far = external global i32
@near = internal global [4 x i32] zeroinitializer
@general = external thread_local global i32
@local = internal thread_local global i32 0
@initial = external thread_local(initialexec) global i32
declare i32 @elsewhere(i32)

; CHECK-LABEL: needs_no_base:
; CHECK-NOT: call
; CHECK: ret
define i32 @needs_no_base(i32 %a) {
  ret i32 %a
}

; CHECK-LABEL: data:
; PIC: calll [[NEXT:.*]]
; PIC-NEXT: .cfi_def_cfa_offset 8
; PIC-NEXT: [[NEXT]]:
; PIC-NEXT: popl [[BASE:%e..]]
; PIC-NEXT: .cfi_def_cfa_offset 4
; PIC-NEXT: addl $_GLOBAL_OFFSET_TABLE_+1, [[BASE]]
; PIC-DAG: near@GOTOFF([[BASE]],%e{{..}},4)
; PIC-DAG: far@GOT([[BASE]])
; STATIC: near(,%e{{..}},4)
; STATIC: movl %e{{..}}, far
define void @data(i32 %i) {
  %p = getelementptr i32, ptr @near, i32 %i
  %v = load i32, ptr %p
  store i32 %v, ptr @far
  ret void
}

; CHECK-LABEL: calls:
; PIC: addl $_GLOBAL_OFFSET_TABLE_+1, %ebx
; PIC: calll elsewhere@PLT
; STATIC: calll elsewhere{{$}}
define void @calls() {
  call i32 @elsewhere(i32 1)
  ret void
}

; CHECK-LABEL: must_jump:
; PIC: movl elsewhere@GOT(%e{{..}}), [[TARGET:%e[acd]x]]
; PIC: jmpl *[[TARGET]]
; STATIC: jmp elsewhere
define i32 @must_jump(i32 %a) {
  %r = musttail call i32 @elsewhere(i32 1)
  ret i32 %r
}

; CHECK-LABEL: threads:
; PIC: leal general@TLSGD(,%ebx), %eax
; PIC-NEXT: calll ___tls_get_addr@PLT
; PIC: leal local@TLSLDM(%ebx), %eax
; PIC-NEXT: calll ___tls_get_addr@PLT
; PIC: local@DTPOFF(%eax)
; PIC: addl initial@GOTNTPOFF(%e{{..}})
; STATIC: addl general@INDNTPOFF
; STATIC: %gs:local@NTPOFF
; STATIC: addl initial@INDNTPOFF
define void @threads() {
  store volatile i32 1, ptr @general
  store volatile i32 2, ptr @local
  store volatile i32 3, ptr @initial
  ret void
}
