; RUN: not tinsel llc %s -o %t 2>&1 | FileCheck %s

; CHECK: too-large.ll:[[@LINE+1]]:{{[0-9]+}}: error: the stack frame is larger than 2 GiB
define void @f() {
  %huge = alloca [3000000000 x i8]
  store volatile i8 0, ptr %huge
  ret void
}
