; RUN: run-program -O0 %s | FileCheck %s
; RUN: run-program -O2 %s | FileCheck %s
; RUN: run-program -target=i386 -O2 %s | FileCheck %s
; RUN: run-program -target=aarch64 -O2 %s | FileCheck %s
; RUN: run-program -target=arm -O2 %s | FileCheck %s
; Several indirect branches become one. Values must still reach the blocks that only one of them leads to.

@program = constant [6 x ptr] [ptr blockaddress(@run, %add), ptr blockaddress(@run, %double), ptr blockaddress(@run, %afterDouble),
                               ptr blockaddress(@run, %add), ptr blockaddress(@run, %done), ptr blockaddress(@run, %never)]

define i64 @run(i64 %start) noinline {
entry:
  %first = load volatile ptr, ptr @program
  indirectbr ptr %first, [label %add, label %done]
add:
  %x = phi i64 [ %start, %entry ], [ %sum, %afterDouble ]
  %pc = phi ptr [ getelementptr (ptr, ptr @program, i64 1), %entry ], [ %pc3, %afterDouble ]
  %added = add i64 %x, 3
  %next = load ptr, ptr %pc
  %pc1 = getelementptr ptr, ptr %pc, i64 1
  indirectbr ptr %next, [label %double, label %done, label %done]
double:
  %doubled = shl i64 %added, 1
  %next2 = load ptr, ptr %pc1
  %pc2 = getelementptr ptr, ptr %pc1, i64 1
  indirectbr ptr %next2, [label %afterDouble]
afterDouble:
  %sum = add i64 %doubled, %x
  %next3 = load ptr, ptr %pc2
  %pc3 = getelementptr ptr, ptr %pc2, i64 1
  indirectbr ptr %next3, [label %add]
never:
  ret i64 -1
done:
  %result = phi i64 [ 0, %entry ], [ %added, %add ], [ %added, %add ]
  ret i64 %result
}

define i32 @main() {
; CHECK: {{^}}39{{$}}
  %r = call i64 @run(i64 10)
  call void @show(i64 %r)
  ret i32 0
}

@format = private constant [6 x i8] c"%lld\0A\00"
declare i32 @printf(ptr, ...)
define void @show(i64 %x) noinline {
  call i32 (ptr, ...) @printf(ptr @format, i64 %x)
  ret void
}
