; Odd names and strings stay data, for both assemblers.
; RUN: tinsel llc -mtriple=x86_64-linux-gnu -filetype=obj %s -o %t.o
; RUN: llvm-objdump -t %t.o | FileCheck %s
; RUN: tinsel llc -mtriple=x86_64-linux-gnu %s -o %t.s
; RUN: llvm-mc -triple=x86_64-linux-gnu -filetype=obj %t.s -o %t.o
; RUN: llvm-objdump -t %t.o | FileCheck %s
; RUN: x86_64-linux-gnu-as %t.s -o %t.o
; RUN: llvm-objdump -t %t.o | FileCheck %s

source_filename = "a\22\0A.abort.c"

; CHECK-DAG: O .data {{0+}}1 a; .abort # b
@"a; .abort # b" = global i8 1
; CHECK-DAG: O .data {{0+}}1 1f
@"1f" = global i8 1
; CHECK-DAG: O .data {{0+}}1 verbatim
@"\01verbatim" = global i8 1
; CHECK-DAG: O x,y; .abort {{0+}}9 text
@text = constant [9 x i8] c"\22\0A.abort\5C", section "x,y; .abort"

; Names that look like the compiler's own do not collide with them.
@.LBB0_0 = internal global i8 1
@BB0_0 = private global i8 2
@0 = private global i8 3

; CHECK-DAG: F .text {{.*}} $f (x)
define i8 @"$f (x)"() {
  store volatile i8 0, ptr @0
  store volatile i8 0, ptr @"1f"
  %v = load i8, ptr @BB0_0
  ret i8 %v
}
