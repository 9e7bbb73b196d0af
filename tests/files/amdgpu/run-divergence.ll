; RUN: tinsel llc -mcpu=gfx942 -verify-machineinstrs -filetype=obj %s -o %t.o
; RUN: tinsel llc -mcpu=gfx942 -verify-machineinstrs -filetype=obj -O0 %s -o %t0.o
; RUN: tinsel emulate %t.o -kernel=collatz -grid=8 -block=8 print:i32:8 u32:8 | FileCheck %s --check-prefix=STEPS
; RUN: tinsel emulate %t0.o -kernel=collatz -grid=8 -block=8 print:i32:8 u32:8 | FileCheck %s --check-prefix=STEPS
; RUN: tinsel emulate %t.o -kernel=dispatch -grid=8 -block=8 print:i32:8 | FileCheck %s --check-prefix=CALLS
; RUN: tinsel emulate %t0.o -kernel=dispatch -grid=8 -block=8 print:i32:8 | FileCheck %s --check-prefix=CALLS
; RUN: tinsel emulate %t.o -kernel=windows -grid=8 -block=8 print:i32:8 u32:21 | FileCheck %s --check-prefix=COPIES
; RUN: tinsel emulate %t0.o -kernel=windows -grid=8 -block=8 print:i32:8 u32:21 | FileCheck %s --check-prefix=COPIES
target triple = "amdgcn-amd-amdhsa"

; One exit is divergent and one uniform. The counter is uniform in the loop, but not after it.
; STEPS: 0 1 7 2 5 -1 -1 3
define amdgpu_kernel void @collatz(ptr addrspace(1) %out, i32 %limit) {
start:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = add i32 %id, 1
  br label %test
test:
  %n = phi i32 [%first, %start], [%next, %step]
  %count = phi i32 [0, %start], [%counted, %step]
  %isOne = icmp eq i32 %n, 1
  br i1 %isOne, label %end, label %step
step:
  %half = lshr i32 %n, 1
  %triple = mul i32 %n, 3
  %more = add i32 %triple, 1
  %isOdd = trunc i32 %n to i1
  %next = select i1 %isOdd, i32 %more, i32 %half
  %counted = add i32 %count, 1
  %again = icmp ult i32 %counted, %limit
  br i1 %again, label %test, label %end
end:
  %steps = phi i32 [%count, %test], [-1, %step]
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %steps, ptr addrspace(1) %place
  ret void
}

; Lanes call different functions, which read the work-item id for themselves.
; CALLS: 100 -1 102 -3 104 -5 106 -7
define amdgpu_kernel void @dispatch(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %isOdd = trunc i32 %id to i1
  %callee = select i1 %isOdd, ptr @negated, ptr @raised
  %result = call i32 %callee(i32 100)
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %place
  ret void
}

define internal i32 @negated(i32 %unused) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %result = sub i32 0, %id
  ret i32 %result
}

define internal i32 @raised(i32 %by) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %result = add i32 %id, %by
  ret i32 %result
}

@shared = internal addrspace(3) global [8 x i32] poison

; Fills and copies of any size between spaces, a flat pointer into either window, and a frame beyond an offset's reach.
; COPIES: 16843009 16843009 16843009 16843009 16843009 1 0 0
define amdgpu_kernel void @windows(ptr addrspace(1) %out, i32 %bytes) {
  %padding = alloca [8200 x i8], addrspace(5)
  %own = alloca [8 x i32], addrspace(5)
  store volatile i8 0, ptr addrspace(5) %padding
  call void @llvm.memset.p5.i32(ptr addrspace(5) %own, i8 0, i32 32, i1 false)
  call void @llvm.memset.p5.i32(ptr addrspace(5) %own, i8 1, i32 %bytes, i1 false)
  call void @llvm.memcpy.p3.p5.i32(ptr addrspace(3) @shared, ptr addrspace(5) %own, i32 32, i1 false)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %isOdd = trunc i32 %id to i1
  %private = addrspacecast ptr addrspace(5) %own to ptr
  %either = select i1 %isOdd, ptr %private, ptr addrspacecast (ptr addrspace(3) @shared to ptr)
  %from = getelementptr i32, ptr %either, i32 %id
  %word = load i32, ptr %from
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %word, ptr addrspace(1) %place
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.memset.p5.i32(ptr addrspace(5), i8, i32, i1)
declare void @llvm.memcpy.p3.p5.i32(ptr addrspace(3), ptr addrspace(5), i32, i1)
