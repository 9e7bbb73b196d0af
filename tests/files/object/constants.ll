; The bytes and relocations of each kind of constant. Each has a section of its own, so that it starts a line.
; RUN: tinsel llc -mtriple=x86_64-linux-gnu -filetype=obj %s -o %t.o
; RUN: llvm-objdump -s %t.o | FileCheck %s
; RUN: llvm-objdump -r %t.o | FileCheck %s --check-prefix=RELOC
; RUN: tinsel llc -mtriple=x86_64-linux-gnu %s -o %t.s
; RUN: x86_64-linux-gnu-as %t.s -o %t.o
; RUN: llvm-objdump -s %t.o | FileCheck %s
; RUN: llvm-objdump -r %t.o | FileCheck %s --check-prefix=RELOC

; CHECK-LABEL: section odd:
; CHECK-NEXT: 0000 011f0000 feffff00 ffffffff ffffff7f
@odd.value = global { i1, i5, i24, i64 } { i1 true, i5 -1, i24 -2, i64 9223372036854775807 }, section "odd"

; CHECK-LABEL: section wide:
; CHECK-NEXT: 0000 feffffff ffffffff 01000000 00000000
@wide.value = global i128 36893488147419103230, section "wide"

; CHECK-LABEL: section extended:
; CHECK-NEXT: 0000 00000000 00000080 ff3f0000 00000000
; CHECK-NEXT: 0010 003c0000 00000080
@extended.value = global <{ x86_fp80, half, i16, float }> <{ x86_fp80 0xK3FFF8000000000000000, half 1.0, i16 undef, float -0.0 }>, section "extended"

; Lanes lie side by side, whatever their size.
; CHECK-LABEL: section lanes:
; CHECK-NEXT: 0000 0d00d101 01000002 0000
@lanes.value = global <{ <4 x i1>, i8, <3 x i3>, <2 x i24> }> <{ <4 x i1> <i1 1, i1 0, i1 1, i1 1>, i8 0, <3 x i3> <i3 1, i3 2, i3 7>,
  <2 x i24> <i24 1, i24 2> }>, section "lanes"

; CHECK-LABEL: section folded:
; CHECK-NEXT: 0000 10000000 01000200
@folded.value = global [2 x i32] [i32 ptrtoint (ptr getelementptr ({ i8, [4 x i32] }, ptr null, i32 0, i32 1, i32 3) to i32),
  i32 bitcast (<2 x i16> <i16 1, i16 2> to i32)], section "folded"

@outside = external global [8 x i32]

; RELOC-LABEL: [addresses]
; RELOC: {{0+}} R_X86_64_64 outside+0xc
; RELOC-NEXT: {{0+}}8 R_X86_64_64 outside+0x7000000000000001
; RELOC-NEXT: {{0+}}10 R_X86_64_PC32 outside+0x10
; CHECK-LABEL: section addresses:
; CHECK: 0010 00000000 18000000
@first = internal global { ptr, ptr, i32, i32 } {
  ptr getelementptr ([8 x i32], ptr @outside, i64 0, i64 3),
  ptr getelementptr (i8, ptr @outside, i64 8070450532247928833),
  i32 trunc (i64 sub (i64 ptrtoint (ptr @outside to i64), i64 ptrtoint (ptr @first to i64)) to i32),
  i32 trunc (i64 sub (i64 ptrtoint (ptr @second to i64), i64 ptrtoint (ptr @first to i64)) to i32)
}, section "addresses"
@second = internal global i8 1, section "addresses"
