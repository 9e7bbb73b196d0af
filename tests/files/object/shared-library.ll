; Code that addresses its own exported globals directly links into a shared library, with no relocations in its text.
; RUN: tinsel llc -mtriple=x86_64-linux-gnu -filetype=obj %s -o %t.o
; RUN: x86_64-linux-gnu-gcc -shared -Wl,-z,text,--fatal-warnings %t.o -o %t.so
; RUN: tinsel llc -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s

@own = dso_local global i32 1
@preemptible = global i32 2

; CHECK-LABEL: sum:
; CHECK-DAG: .Lown$local(%rip)
; CHECK-DAG: preemptible@GOTPCREL(%rip)
; CHECK: .set .Lown$local, own
define i32 @sum() {
  %a = load i32, ptr @own
  %b = load i32, ptr @preemptible
  %sum = add i32 %a, %b
  ret i32 %sum
}
