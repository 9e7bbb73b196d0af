; RUN: not tinsel llc -mtriple=x86_64 -filetype=obj %s -o %t 2>&1 | FileCheck %s
; Only the compiled code refers to the variable, which the object cannot define.

; CHECK: error: 'other' must be a number of up to 53 bits, or a place in this file
@other = external global i32

define i32 @read() {
  call void asm sideeffect ".set other, elsewhere", ""()
  %value = load i32, ptr @other
  ret i32 %value
}
