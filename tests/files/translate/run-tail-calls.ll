; RUN: run-program -O0 %s | FileCheck %s
; RUN: run-program -O2 %s | FileCheck %s
; Ten million calls deep: any frame that stayed behind would overflow the stack.

define tailcc i64 @few(i64 %n, i64 %sum) noinline {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %end, label %more
more:
  %m = sub i64 %n, 1
  %r = tail call tailcc i64 @many(i64 %m, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 %sum)
  ret i64 %r
end:
  ret i64 %sum
}

define tailcc i64 @many(i64 %n, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i64 %sum) noinline {
  %x = sub i64 %h, %f
  %y = add i64 %x, %sum
  %r = tail call tailcc i64 @few(i64 %n, i64 %y)
  ret i64 %r
}

; The stack arguments change places.
define i64 @swap(i64 %n, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %x, i64 %y) noinline {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %end, label %more
more:
  %m = sub i64 %n, 1
  %r = musttail call i64 @swap(i64 %m, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %y, i64 %x)
  ret i64 %r
end:
  %difference = sub i64 %x, %y
  ret i64 %difference
}

@mixed = private constant [12 x i8] c"%d %.1f %d\0A\00"
define i32 @thunk(ptr %format, ...) noinline {
  call void @show(i64 0)
  %r = musttail call i32 (ptr, ...) @printf(ptr %format, ...)
  ret i32 %r
}

define i32 @main() {
; CHECK: {{^}}20000000{{$}}
  %a = call tailcc i64 @few(i64 10000000, i64 0)
  call void @show(i64 %a)
; CHECK-NEXT: {{^}}-93{{$}}
  %b = call i64 @swap(i64 10000001, i64 0, i64 0, i64 0, i64 0, i64 0, i64 100, i64 7)
  call void @show(i64 %b)
; CHECK-NEXT: {{^}}0{{$}}
; CHECK-NEXT: 1 2.5 3
  call i32 (ptr, ...) @thunk(ptr @mixed, i32 1, double 2.5, i32 3)
  ret i32 0
}

@format = private constant [6 x i8] c"%lld\0A\00"
declare i32 @printf(ptr, ...)
define void @show(i64 %x) noinline {
  call i32 (ptr, ...) @printf(ptr @format, i64 %x)
  ret void
}
