; One of each thing that the readers know.
source_filename = "sample.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
module asm ".text"

%pair = type { i32, %inner }
%inner = type <{ i8, [2 x i16] }>
%hidden = type opaque
$group = comdat any
$"alone \22" = comdat nodeduplicate

@0 = private unnamed_addr constant [4 x i8] c"a\\\0A\00", align 1
@numbers = dso_local global [3 x i64] [i64 -1, i64 -9223372036854775808, i64 9007199254740993], section ".numbers", align 32
@wide = internal global { i128, i5, i1 } { i128 -170141183460469231731687303715884105727, i5 17, i1 true }
@floats = weak_odr hidden global { half, bfloat, float, double, x86_fp80, fp128 } { half 0xH3C00, bfloat 0xR3F80, float 0x36A0000000000000, double -0.0, x86_fp80 0xK3FFF8000000000000001, fp128 0xL00000000000000013FFF000000000000 }, comdat($group)
@vectors = global { <2 x float>, <3 x i7>, <2 x ptr> } { <2 x float> <float 1.5, float -2.0>, <3 x i7> <i7 3, i7 3, i7 3>, <2 x ptr> <ptr @late, ptr null> }
@nested = linkonce_odr protected global %pair { i32 undef, %inner <{ i8 1, [2 x i16] poison }> }, comdat($"alone \22")
@relative = constant i32 trunc (i64 sub (i64 ptrtoint (ptr dso_local_equivalent @calls to i64), i64 ptrtoint (ptr @relative to i64)) to i32)
@field = global ptr getelementptr inbounds (%pair, ptr @nested, i64 1, i32 1)
@labels = global [1 x ptr] [ptr blockaddress(@branches, %far)]
@late = thread_local(initialexec) local_unnamed_addr global i32 0
@outside = extern_weak addrspace(1) global %hidden
@shared = common global i16 0, align 2
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @unwinds, ptr null }]
@other = weak alias i64, ptr getelementptr (i8, ptr @numbers, i64 8)
@chosen = ifunc void (), ptr @resolver

declare zeroext i8 @callee(i8 signext, ptr byval(%pair) align 8, ...) #1
declare i32 @personality(...)
declare i32 @llvm.ctlz.i32(i32, i1 immarg) #2

define ptr @resolver() section ".early" align 64 prefix i32 7 {
  ret ptr @unwinds
}

define internal fastcc double @arithmetic(i32 %a, i32, <4 x float> %v) #0 !dbg !4 {
  %sum = add nuw nsw i32 %a, %0, !dbg !5
  %2 = ashr exact i32 %sum, 3, !dbg !7
  %3 = or disjoint i32 %2, -8
  %wide = zext nneg i32 %3 to i200
  %narrow = trunc nuw i200 %wide to i16
  %frozen = freeze i16 %narrow
  %float = sitofp i16 %frozen to float
  %with = insertelement <4 x float> %v, float %float, i8 1
  %mixed = shufflevector <4 x float> %with, <4 x float> poison, <2 x i32> <i32 poison, i32 3>
  %scaled = fmul nnan contract <2 x float> %mixed, <float 2.0, float 2.0>
  %negated = fneg fast <2 x float> %scaled
  %less = fcmp ult <2 x float> %negated, zeroinitializer
  %lane = extractelement <2 x i1> %less, i32 %a
  %result = select i1 %lane, double 1.0, double 0x7FF8000000000001, !prof !3
  ret double %result
}

define void @memory(ptr noalias sret(%pair) %out, ptr %p, i64 %n) {
  %slot = alloca %pair
  %many = alloca i8, i64 %n, align 64
  %at = getelementptr inbounds %pair, ptr %slot, i64 0, i32 1, i32 1, i64 %n
  %each = getelementptr i32, ptr %p, <2 x i64> <i64 1, i64 2>
  %whole = load volatile %pair, ptr %p, !nontemporal !2
  %part = extractvalue %pair %whole, 1, 1, 0
  %changed = insertvalue %pair %whole, i16 %part, 1, 1, 1
  store %pair %changed, ptr %out, align 16
  %seen = load atomic i32, ptr %p syncscope("singlethread") acquire, align 4
  store atomic i32 %seen, ptr %many release, align 4
  %old = cmpxchg weak volatile ptr %p, i64 %n, i64 0 acq_rel monotonic
  %most = atomicrmw umax ptr %at, i16 %part syncscope("agent") seq_cst
  fence seq_cst
  %next = va_arg ptr %p, double
  ret void
}

define i32 @branches(i32 %x, ptr %target) {
entry:
  switch i32 %x, label %"the loop" [ i32 1, label %done  i32 -5, label %done  i32 9, label %jump ]
use:
  %again = icmp slt i32 %stepped, 10
  br i1 %again, label %"the loop", label %done, !prof !3
"the loop":
  %i = phi i32 [ 0, %entry ], [ %stepped, %use ]
  %stepped = add i32 %i, 1
  br label %use
jump:
  indirectbr ptr %target, [label %far]
far:
  callbr void asm sideeffect "", "r,!i"(i32 %x) to label %done [label %never]
never:
  unreachable
done:
  %r = phi i32 [ 1, %entry ], [ 1, %entry ], [ %i, %use ], [ undef, %far ]
  ret i32 %r
}

define i32 @calls(ptr %f) {
  %a = notail call zeroext i8 (i8, ptr, ...) @callee(i8 signext 1, ptr byval(%pair) align 8 %f, double 2.0) cold
  %b = tail call nnan coldcc float %f(i8 inreg %a)
  %c = call i32 @llvm.ctlz.i32(i32 8, i1 false)
  %d = musttail call i32 @calls(ptr %f)
  ret i32 %d
}

define void @unwinds() personality ptr @personality {
  %value = invoke i32 @calls(ptr null) to label %fine unwind label %pad
fine:
  store i32 %value, ptr @numbers
  ret void
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr @0 filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %caught
}

attributes #0 = { nounwind uwtable alignstack=32 "target-cpu"="x86-64" "bare" }
attributes #1 = { noinline memory(argmem: read) }
attributes #2 = { nounwind willreturn memory(none) }

!llvm.module.flags = !{!0, !1}
!llvm.dbg.cu = !{!8}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{i32 1, !"stack-protector-guard", !"global"}
!2 = !{i32 1}
!3 = !{!"branch_weights", i32 -1, i32 7}
!4 = distinct !DISubprogram(name: "arithmetic", linkageName: "linked", file: !9, line: 3, type: !DISubroutineType(types: !{}), scopeLine: 4, spFlags: DISPFlagDefinition, unit: !8)
!5 = !DILocation(line: 5, column: 9, scope: !4)
!6 = distinct !DILexicalBlock(scope: !4, file: !DIFile(filename: "other (1).h", directory: ""), line: 6)
!7 = !DILocation(line: 7, column: 2, scope: !6, inlinedAt: !5)
!8 = distinct !DICompileUnit(language: DW_LANG_C11, file: !9, producer: "by hand", emissionKind: FullDebug)
!9 = !DIFile(filename: "sample.c", directory: "/source")
