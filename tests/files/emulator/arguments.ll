; The command's arguments, the launch's geometry, and what is refused.
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 -filetype=obj %s -o %t.o

; RUN: tinsel emulate %t.o -kernel=values -grid=1 -block=1 print:x32:6 i8:-2 f16:1.5 u64:0x500000004 f32:1,-inf | FileCheck %s --check-prefix=VALUES
; VALUES: fffffffe 00003e00 00000004 00000005 3f800000 ff800000
define amdgpu_kernel void @values(ptr addrspace(1) %out, i8 %a, half %b, i64 %c, <2 x float> %d) {
  %wide = sext i8 %a to i32
  store i32 %wide, ptr addrspace(1) %out
  %at1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  store half %b, ptr addrspace(1) %at1
  %at2 = getelementptr i32, ptr addrspace(1) %out, i32 2
  store i64 %c, ptr addrspace(1) %at2
  %at4 = getelementptr i32, ptr addrspace(1) %out, i32 4
  store <2 x float> %d, ptr addrspace(1) %at4
  ret void
}

; Files, through a linked code object, a table of addresses in it, and local memory.
; RUN: ld.lld -shared %t.o -o %t.co
; RUN: tinsel emulate %t.co -kernel=add -grid=1 -block=1 out:%t.a:4 out:%t.b:4 local:4
; RUN: tinsel emulate %t.co -kernel=add -grid=1 -block=1 in:%t.a inout:%t.a:%t.b local:4
; RUN: tinsel emulate %t.co -kernel=add -grid=1 -block=1 in:%t.b print:f32:1 local:4 -stats 2>&1 | FileCheck %s --check-prefix=FILES
; FILES: {{[0-9]+}} wave-instructions, {{[0-9]+}} lane-instructions
; FILES-NEXT: 0.2
@tenth = addrspace(1) global float 0x3FB99999A0000000
@table = addrspace(1) global ptr addrspace(1) @tenth
define amdgpu_kernel void @add(ptr addrspace(1) %in, ptr addrspace(1) %out, ptr addrspace(3) %local) {
  %x = load float, ptr addrspace(1) %in
  store volatile float %x, ptr addrspace(3) %local
  %y = load volatile float, ptr addrspace(3) %local
  %address = load ptr addrspace(1), ptr addrspace(1) @table
  %step = load float, ptr addrspace(1) %address
  %sum = fadd float %y, %step
  store float %sum, ptr addrspace(1) %out
  ret void
}

; Each work-item stores its group's and its own id. The last groups are partial.
; RUN: tinsel emulate %t.o -kernel=ids -grid=3,1,3 -block=2,1,2 print:u32:9 | FileCheck %s --check-prefix=IDS
; IDS: 0 1 10 100 101 110 1000 1001 1010
define amdgpu_kernel void @ids(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="1,64" {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %groupX = call i32 @llvm.amdgcn.workgroup.id.x()
  %groupZ = call i32 @llvm.amdgcn.workgroup.id.z()
  %v0 = insertelement <4 x i32> poison, i32 %x, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %groupX, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %z, i32 2
  %ids = insertelement <4 x i32> %v2, i32 %groupZ, i32 3
  %digits = mul <4 x i32> %ids, <i32 1, i32 10, i32 100, i32 1000>
  %value = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %digits)
  %steps = mul <4 x i32> %ids, <i32 1, i32 2, i32 3, i32 6>
  %index = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %steps)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %index
  store i32 %value, ptr addrspace(1) %at
  ret void
}

; RUN: not tinsel emulate %t.o -grid=1 -block=1 2>&1 | FileCheck %s --check-prefix=WHICH
; WHICH: error: choose a kernel of {{.*}}: add, ids, values
; RUN: not tinsel emulate %t.o -kernel=Add -grid=1 -block=1 2>&1 | FileCheck %s --check-prefix=NAME
; NAME: has no kernel 'Add'; it has add, ids, values
; RUN: not tinsel emulate %t.o -kernel=add -grid=1 -block=1 print:f32:1 2>&1 | FileCheck %s --check-prefix=COUNT
; COUNT: the kernel 'add' takes 3 arguments, not 1
; RUN: not tinsel emulate %t.o -kernel=ids -grid=1 -block=1 u32:1 2>&1 | FileCheck %s --check-prefix=KIND
; KIND: argument 1 of 'ids' is a buffer, not a value of 4 bytes
; RUN: not tinsel emulate %t.o -kernel=ids -grid=1 -block=1 u8:256 2>&1 | FileCheck %s --check-prefix=RANGE
; RANGE: 256 does not fit in u8
; RUN: not tinsel emulate %t.o -kernel=ids -grid=1 -block=1 out:%t.a 2>&1 | FileCheck %s --check-prefix=FORM
; FORM: is not in:FILE, out:FILE:BYTES
; RUN: not tinsel emulate %t.o -kernel=ids -grid=1 -block=1 out:%t.o:4 2>&1 | FileCheck %s --check-prefix=SELF
; SELF: is the input file
; RUN: not tinsel emulate %t.o -kernel=add -grid=1 -block=1 out:%t.a:4 out:%t.a:4 local:4 2>&1 | FileCheck %s --check-prefix=TWICE
; TWICE: two arguments write to
; RUN: not tinsel emulate %t.o -kernel=add -grid=1 -block=1 in:%t.a in:%t.b local:70000 2>&1 | FileCheck %s --check-prefix=LOCAL
; LOCAL: a group needs 70000 bytes of local memory, but has 65536
; RUN: not tinsel emulate %t.o -kernel=ids -grid=0 -block=1 print:u32:1 2>&1 | FileCheck %s --check-prefix=GRID
; GRID: the grid must be one to three sizes
; RUN: not tinsel emulate %t.o -kernel=ids -grid=65 -block=65 print:u32:1 2>&1 | FileCheck %s --check-prefix=BLOCK
; BLOCK: the kernel 'ids' allows 64 work-items in a group, not 65
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj %s -o %t.other
; RUN: not tinsel emulate %t.other -kernel=ids -grid=1 -block=1 2>&1 | FileCheck %s --check-prefix=GPU
; GPU: the emulator runs code for gfx940 and gfx942, not gfx1100
