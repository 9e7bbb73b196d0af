; RUN: run-program -O0 %s | FileCheck %s
; RUN: run-program -O2 %s | FileCheck %s
; Intrinsics that the translator expands itself, and constant expressions.

@numbers = global [4 x i32] [i32 1, i32 20, i32 300, i32 4000]
@relative = constant [2 x i32] [i32 0, i32 trunc (i64 sub (i64 ptrtoint (ptr @numbers to i64), i64 ptrtoint (ptr @relative to i64)) to i32)]
@perThread = thread_local global [2 x i64] [i64 8, i64 9]
@text = global [12 x i8] c"abcdeabcdeab"

define void @showSum(<4 x i32> %v) noinline {
  %sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %v)
  %wide = sext i32 %sum to i64
  call void @show(i64 %wide)
  ret void
}

define void @show32(i32 %x) noinline {
  %wide = sext i32 %x to i64
  call void @show(i64 %wide)
  ret void
}

define i32 @main(i32 %argc) sspreq {
entry:
; CHECK: {{^}}301{{$}}
  %a = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr @numbers, i32 4, <4 x i1> <i1 1, i1 0, i1 1, i1 0>, <4 x i32> zeroinitializer)
  call void @showSum(<4 x i32> %a)
; A lane that is off is not read.
; CHECK-NEXT: {{^}}4007{{$}}
  %pointers = getelementptr i32, ptr @numbers, <4 x i64> <i64 3, i64 100000000, i64 0, i64 0>
  %b = call <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr> %pointers, i32 4, <4 x i1> <i1 1, i1 0, i1 1, i1 1>, <4 x i32> splat (i32 5))
  call void @showSum(<4 x i32> %b)
; CHECK-NEXT: {{^}}4315{{$}}
  call void @llvm.masked.compressstore.v4i32(<4 x i32> <i32 6, i32 7, i32 9, i32 8>, ptr @numbers, <4 x i1> <i1 0, i1 1, i1 0, i1 1>)
  %c = load <4 x i32>, ptr @numbers, align 4
  call void @showSum(<4 x i32> %c)
; CHECK-NEXT: {{^}}7{{$}}
  %p = call ptr @llvm.load.relative.i32(ptr @relative, i32 4)
  %d = load i32, ptr %p
  call void @show32(i32 %d)
; CHECK-NEXT: {{^}}-4{{$}}
  %e = call i32 @llvm.sdiv.fix.i32(i32 -5, i32 3, i32 1)
  call void @show32(i32 %e)
; CHECK-NEXT: {{^}}2147483647{{$}}
  %f = call i32 @llvm.smul.fix.sat.i32(i32 1000000, i32 1000000, i32 2)
  call void @show32(i32 %f)
; CHECK-NEXT: {{^}}10{{$}}
  %same = call i32 @bcmp(ptr @text, ptr getelementptr (i8, ptr @text, i64 5), i64 7)
  %other = call i32 @bcmp(ptr @text, ptr @numbers, i64 11)
  %isSame = icmp eq i32 %same, 0
  %isOther = icmp ne i32 %other, 0
  %both = and i1 %isSame, %isOther
  %g = select i1 %both, i64 10, i64 11
  call void @show(i64 %g)
  %alone = icmp eq i32 %argc, 1
  br i1 %alone, label %join, label %elsewhere
elsewhere:
  br label %join
join:
; CHECK-NEXT: {{^}}9{{$}}
  %address = phi ptr [ getelementptr (i64, ptr @perThread, i64 1), %entry ], [ @perThread, %elsewhere ]
  %h = load i64, ptr %address
  call void @show(i64 %h)
  ret i32 0
}

declare i32 @bcmp(ptr, ptr, i64)

@format = private constant [6 x i8] c"%lld\0A\00"
declare i32 @printf(ptr, ...)
define void @show(i64 %x) noinline {
  call i32 (ptr, ...) @printf(ptr @format, i64 %x)
  ret void
}
