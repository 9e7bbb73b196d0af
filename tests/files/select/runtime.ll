; Thread-local storage in each model, atomics and the stack all give the right values.
; RUN: run-program -O0 %s | FileCheck %s
; RUN: run-program -O2 %s | FileCheck %s
; RUN: run-program -O2 -filetype=asm %s | FileCheck %s

@general = thread_local global [2 x i64] [i64 1, i64 2]
@dynamic = internal thread_local(localdynamic) global [2 x i64] [i64 3, i64 4]
@initial = thread_local(initialexec) global [2 x i64] [i64 5, i64 6]
@local = dso_local thread_local(localexec) global [2 x i64] [i64 7, i64 8]
@counter = global i16 10
@format = private constant [23 x i8] c"%ld %ld %ld %ld %ld.\0A\00\00"

declare i32 @printf(ptr, ...)
declare ptr @llvm.frameaddress.p0(i32)
declare ptr @llvm.returnaddress(i32)

define void @show(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e) {
  call i32 (ptr, ...) @printf(ptr @format, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e)
  ret void
}

; CHECK: 2 4 6 8 7.
define void @thread_local() {
  %a = load i64, ptr getelementptr (i8, ptr @general, i64 8)
  %b = load i64, ptr getelementptr (i8, ptr @dynamic, i64 8)
  %c = load i64, ptr getelementptr (i8, ptr @initial, i64 8)
  %d = load i64, ptr getelementptr (i8, ptr @local, i64 8)
  %e = load i64, ptr @local
  call void @show(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e)
  ret void
}

; CHECK-NEXT: 21 26 1 0 40.
define void @atomics() {
  store atomic i16 20, ptr @counter seq_cst, align 2
  %unused = atomicrmw add ptr @counter, i16 1 monotonic
  %a = atomicrmw add ptr @counter, i16 5 seq_cst
  %b = atomicrmw xchg ptr @counter, i16 30 seq_cst
  fence seq_cst
  %first = cmpxchg ptr @counter, i16 30, i16 40 seq_cst seq_cst
  %second = cmpxchg ptr @counter, i16 30, i16 50 seq_cst seq_cst
  %c = extractvalue {i16, i1} %first, 1
  %d = extractvalue {i16, i1} %second, 1
  %e = load atomic i16, ptr @counter acquire, align 2
  %a64 = zext i16 %a to i64
  %b64 = zext i16 %b to i64
  %c64 = zext i1 %c to i64
  %d64 = zext i1 %d to i64
  %e64 = zext i16 %e to i64
  call void @show(i64 %a64, i64 %b64, i64 %c64, i64 %d64, i64 %e64)
  ret void
}

define void @stack_arguments(i64, i64, i64, i64, i64, i64, i64, i64, i64) noinline {
  ret void
}

; An allocation is aligned, and survives the stack arguments of a later call.
; CHECK-NEXT: 0 11 12 0 0.
define void @stack(i64 %count) noinline {
  %block = alloca i64, i64 %count, align 64
  %last = getelementptr i64, ptr %block, i64 2
  store volatile i64 11, ptr %block
  store volatile i64 12, ptr %last
  call void @stack_arguments(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0)
  %bits = ptrtoint ptr %block to i64
  %a = and i64 %bits, 63
  %b = load volatile i64, ptr %block
  %c = load volatile i64, ptr %last
  %frame = call ptr @llvm.frameaddress.p0(i32 0)
  %slot = getelementptr ptr, ptr %frame, i64 1
  %saved = load i64, ptr %slot
  %return = call ptr @llvm.returnaddress(i32 0)
  %expected = ptrtoint ptr %return to i64
  %d = sub i64 %saved, %expected
  call void @show(i64 %a, i64 %b, i64 %c, i64 %d, i64 0)
  ret void
}

define i32 @main() {
  call void @thread_local()
  call void @atomics()
  call void @stack(i64 3)
  ret i32 0
}
