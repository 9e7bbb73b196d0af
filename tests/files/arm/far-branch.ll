; RUN: not tinsel llc -mtriple=armv7a-linux-gnueabihf -filetype=obj %s -o %t 2>&1 | FileCheck %s

; CHECK: far-branch.ll:{{[0-9]+}}:{{[0-9]+}}: error: a branch within a function cannot span more than 32 MiB
define void @f(i1 %skips) {
  br i1 %skips, label %end, label %long
long:
  call void asm sideeffect ".space 0x2000010", ""()
  br label %end
end:
  ret void
}
