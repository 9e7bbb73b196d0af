; RUN: tinsel llc -filetype=null -print-after-all < %s 2>&1 | FileCheck %s --check-prefix=DUMP
; DUMP: IR Dump After irtranslator
; DUMP: G_RET
; DUMP: IR Dump After instruction-select
; DUMP-NOT: G_RET
; DUMP: stage: laid-out

; RUN: tinsel llc -filetype=null -time-passes < %s 2>&1 | FileCheck %s --check-prefix=TIME
; TIME: {{[0-9.]+}} ms {{[0-9.]+}}% legalizer
; TIME: 100.0% total

define void @f() {
  ret void
}
