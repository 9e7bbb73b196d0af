; A module without a data layout gets its target's, in which i64 and i128 are aligned to their size.
; RUN: tinsel llc < %s | FileCheck %s
; CHECK-LABEL: word:
; CHECK-NEXT: .quad 8
; CHECK-LABEL: wide:
; CHECK-NEXT: .quad 16

; RUN: not tinsel llc -mtriple=x86_64 < %S/Inputs/narrow-pointers.ll 2>&1 | FileCheck %s --check-prefix=FOREIGN
; FOREIGN: error: the data layout's byte order or pointer size is not that of x86_64

@word = global i64 ptrtoint (ptr getelementptr ({ i8, i64 }, ptr null, i32 0, i32 1) to i64)
@wide = global i64 ptrtoint (ptr getelementptr ({ i8, i128 }, ptr null, i32 0, i32 1) to i64)
