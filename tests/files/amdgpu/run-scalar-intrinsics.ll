; The intrinsics of the scalar unit. llc's build must pass the same checks.
; RUN: tinsel llc -mcpu=gfx942 %s -o - | FileCheck %s --check-prefix=TEXT
; RUN: llc -mcpu=gfx942 %s -o - | FileCheck %s --check-prefix=TEXT
; RUN: tinsel llc -mcpu=gfx942 -filetype=obj %s -o %t.o
; RUN: tinsel emulate %t.o -kernel=state -grid=1 -block=1 print:x32:4 f32:1 | FileCheck %s --match-full-lines --check-prefix=STATE
; RUN: tinsel emulate %t.o -kernel=clocks -grid=1 -block=1 print:i32:3 | FileCheck %s --match-full-lines --check-prefix=CLOCKS
; RUN: tinsel emulate %t.o -kernel=meet -grid=128 -block=128 print:i32:1 | FileCheck %s --match-full-lines --check-prefix=MEET
target triple = "amdgcn-amd-amdhsa"

; The low four bits of MODE, then its bits 2 and 3. Setting its low two bits makes floats round upwards.
; STATE: 00000000 00000009 00000002 3f800001
define amdgpu_kernel void @state(ptr addrspace(1) %out, float %one) {
  %before = call i32 @llvm.amdgcn.s.getreg(i32 6145)
  call void @llvm.amdgcn.s.setreg(i32 6145, i32 9)
  %after = call i32 @llvm.amdgcn.s.getreg(i32 6145)
  %field = call i32 @llvm.amdgcn.s.getreg(i32 2177)
  store volatile float %one, ptr addrspace(1) %out
  %late = load volatile float, ptr addrspace(1) %out
  %sum = fadd float %late, 0x3E00000000000000
  %bits = bitcast float %sum to i32
  %1 = insertelement <4 x i32> poison, i32 %before, i32 0
  %2 = insertelement <4 x i32> %1, i32 %after, i32 1
  %3 = insertelement <4 x i32> %2, i32 %field, i32 2
  %4 = insertelement <4 x i32> %3, i32 %bits, i32 3
  store <4 x i32> %4, ptr addrspace(1) %out
  ret void
}

; Both clocks advance over the instructions that only pass time, and the program counter is within this kernel.
; CLOCKS: 1 1 1
; TEXT-LABEL: clocks:
; TEXT: s_memtime
; TEXT: s_memrealtime
; TEXT: s_sleep 5
; TEXT: s_setprio 2
; TEXT: s_nop 7
; TEXT: s_waitcnt vmcnt(1) expcnt(2) lgkmcnt(3)
; TEXT: s_incperflevel 3
; TEXT: s_decperflevel 4
; TEXT: s_dcache_inv{{$}}
; TEXT: s_dcache_inv_vol
; TEXT: s_dcache_wb{{$}}
; TEXT: s_dcache_wb_vol
define amdgpu_kernel void @clocks(ptr addrspace(1) %out) {
  %time = call i64 @llvm.amdgcn.s.memtime()
  %real = call i64 @llvm.amdgcn.s.memrealtime()
  call void @llvm.amdgcn.s.sleep(i32 5)
  call void @llvm.amdgcn.s.setprio(i16 2)
  call void @llvm.amdgcn.s.nop(i16 7)
  call void @llvm.amdgcn.s.waitcnt(i32 u0x321)
  call void @llvm.amdgcn.s.incperflevel(i32 3)
  call void @llvm.amdgcn.s.decperflevel(i32 4)
  call void @llvm.amdgcn.s.dcache.inv()
  call void @llvm.amdgcn.s.dcache.inv.vol()
  call void @llvm.amdgcn.s.dcache.wb()
  call void @llvm.amdgcn.s.dcache.wb.vol()
  %laterTime = call i64 @llvm.amdgcn.s.memtime()
  %laterReal = call i64 @llvm.amdgcn.s.memrealtime()
  %pc = call i64 @llvm.amdgcn.s.getpc()
  %offset = sub i64 %pc, ptrtoint (ptr @clocks to i64)
  %timeGrew = icmp ugt i64 %laterTime, %time
  %realGrew = icmp ugt i64 %laterReal, %real
  %isInside = icmp ult i64 %offset, 256
  %1 = insertelement <3 x i1> poison, i1 %timeGrew, i32 0
  %2 = insertelement <3 x i1> %1, i1 %realGrew, i32 1
  %3 = insertelement <3 x i1> %2, i1 %isInside, i32 2
  %words = zext <3 x i1> %3 to <3 x i32>
  store <3 x i32> %words, ptr addrspace(1) %out
  ret void
}

; Every lane reads what the last lane of the second wave wrote.
; MEET: 127
@ids = internal addrspace(3) global [128 x i32] poison
define amdgpu_kernel void @meet(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @ids, i32 %id
  store i32 %id, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %last = load i32, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @ids, i32 127)
  atomicrmw umax ptr addrspace(1) %out, i32 %last monotonic
  ret void
}

; Only a debugger can wake a halted wave, so this one is not run.
; TEXT-LABEL: halt:
; TEXT: s_sethalt 1
define amdgpu_kernel void @halt() {
  call void @llvm.amdgcn.s.sethalt(i32 1)
  ret void
}
