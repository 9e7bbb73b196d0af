// What hardware would let pass, or would not explain, stops the run.
// RUN: tinsel mc -triple=amdgcn-amd-amdhsa -mcpu=gfx942 -filetype=obj -I %S/Inputs %s -o %t.o
.include "kernel.inc"

// RUN: not tinsel emulate %t.o -kernel=vgpr -grid=64 -block=64 2>&1 | FileCheck %s --check-prefix=VGPR
// RUN: tinsel emulate %t.o -kernel=vgpr -grid=1 -block=1 -no-checks
// VGPR: v_mov_b32_e32 v8, 0: uses v8, but the kernel's descriptor allocates 8 VGPRs
kernel vgpr, vgprs=8, accum=8
  v_mov_b64 v[6:7], 0
  v_mov_b32 v8, 0
  s_endpgm

// RUN: not tinsel emulate %t.o -kernel=agpr -grid=64 -block=64 2>&1 | FileCheck %s --check-prefix=AGPR
// AGPR: uses a16, but the kernel's descriptor allocates 16 AGPRs
kernel agpr
  v_accvgpr_write_b32 a15, 0
  v_accvgpr_write_b32 a16, 0
  s_endpgm

// RUN: not tinsel emulate %t.o -kernel=sgpr -grid=64 -block=64 2>&1 | FileCheck %s --check-prefix=SGPR
// SGPR: uses s18, but the kernel's descriptor allocates 18 SGPRs
kernel sgpr
  s_mov_b32 s17, 0
  s_mov_b32 s18, 0
  s_endpgm

// RUN: not tinsel emulate %t.o -kernel=indexed -grid=64 -block=64 2>&1 | FileCheck %s --check-prefix=INDEXED
// INDEXED: uses v32, but
kernel indexed
  s_set_gpr_idx_on 30, gpr_idx(DST)
  v_mov_b32 v2, 0
  s_endpgm

// RUN: not tinsel emulate %t.o -kernel=past_end -grid=128 -block=128 out:%t.bin:402 2>&1 | FileCheck %s --check-prefix=PAST-END
// PAST-END: global_store_dword v31, v0, s[4:5]: writes 4 bytes at offset 400, outside the 402 bytes of argument 1
// PAST-END: note: in group 0,0,0, wave 1, lane 36{{$}}
kernel past_end
  buffer
  global_store_dword v31, v0, s[4:5]
  s_endpgm

// RUN: not tinsel emulate %t.o -kernel=before_start -grid=64 -block=64 out:%t.bin:1024 2>&1 | FileCheck %s --check-prefix=BEFORE-START
// BEFORE-START: reads 1 byte at offset -1, outside the 1024 bytes of argument 1
kernel before_start
  buffer
  global_load_ubyte v1, v31, s[4:5] offset:-1
  s_endpgm

// RUN: not tinsel emulate %t.o -kernel=null -grid=64 -block=64 u64:0 2>&1 | FileCheck %s --check-prefix=NULL
// NULL: reads 4 bytes at address 0x0, which is in no buffer
kernel null
  buffer
  global_load_dword v1, v31, s[4:5]
  s_endpgm

// RUN: not tinsel emulate %t.o -kernel=lost_carry -grid=64 -block=64 out:%t.bin:1024 2>&1 | FileCheck %s --check-prefix=LOST-CARRY
// LOST-CARRY: outside the 1024 bytes of argument 1
kernel lost_carry
  buffer
  s_add_u32 s4, s4, 512
  global_load_dword v1, v31, s[4:5]
  s_endpgm

// RUN: not tinsel emulate %t.o -kernel=scalar_load -grid=64 -block=64 out:%t.bin:1024 2>&1 | FileCheck %s --check-prefix=SCALAR-LOAD
// SCALAR-LOAD: reads 8 bytes at offset 1020, outside the 1024 bytes
kernel scalar_load
  buffer
  s_load_dwordx2 s[6:7], s[4:5], 1020
  s_endpgm

// RUN: not tinsel emulate %t.o -kernel=read_only -grid=64 -block=64 2>&1 | FileCheck %s --check-prefix=READ-ONLY
// READ-ONLY: at offset 0 of the kernel arguments, which is read-only
kernel read_only
  v_mov_b32 v1, 0
  global_store_dword v1, v0, s[0:1]
  s_endpgm

// RUN: not tinsel emulate %t.o -kernel=local -grid=64 -block=64 2>&1 | FileCheck %s --check-prefix=LOCAL
// RUN: tinsel emulate %t.o -kernel=local -grid=64 -block=64 -no-checks
// LOCAL: writes 4 bytes at offset 128, outside the 128 bytes of local memory
// LOCAL: lane 32
kernel local, local=128
  v_lshlrev_b32 v1, 2, v0
  ds_write_b32 v1, v0
  s_endpgm

// RUN: not tinsel emulate %t.o -kernel=private -grid=64 -block=64 2>&1 | FileCheck %s --check-prefix=PRIVATE
// PRIVATE: reads 4 bytes at offset 13, outside the 16 bytes of the lane's private memory
// PRIVATE: lane 13
kernel private, private=16
  scratch_load_dword v1, v0, off
  s_endpgm

// RUN: not tinsel emulate %t.o -kernel=misaligned -grid=64 -block=64 out:%t.bin:1024 2>&1 | FileCheck %s --check-prefix=MISALIGNED
// MISALIGNED: the address of an atomic operation is not a multiple of 4
kernel misaligned
  buffer
  global_atomic_add v31, v0, s[4:5] offset:2
  s_endpgm

// RUN: not tinsel emulate %t.o -kernel=endless -grid=64 -block=64 -max-steps=1000 2>&1 | FileCheck %s --check-prefix=ENDLESS
// ENDLESS: s_branch {{.*}}: the group has reached its limit of 1000 steps
kernel endless
  s_branch endless
  s_endpgm

// RUN: not tinsel emulate %t.o -kernel=wild_jump -grid=64 -block=64 2>&1 | FileCheck %s --check-prefix=WILD-JUMP
// WILD-JUMP: jumps to 0x40, which is not code
kernel wild_jump
  s_mov_b64 s[4:5], 64
  s_setpc_b64 s[4:5]
  s_endpgm

// RUN: not tinsel emulate %t.o -kernel=trap -grid=64 -block=64 2>&1 | FileCheck %s --check-prefix=TRAP
// TRAP: s_trap 2: the kernel trapped
kernel trap
  s_trap 2
  s_endpgm

// RUN: not tinsel emulate %t.o -kernel=lacking -grid=64 -block=64 2>&1 | FileCheck %s --check-prefix=LACKING
// LACKING: the emulator does not implement v_screen_partition_4se_b32
kernel lacking
  v_screen_partition_4se_b32 v1, v0
  s_endpgm

// RUN: not tinsel emulate %t.o -kernel=garbage -grid=64 -block=64 2>&1 | FileCheck %s --check-prefix=GARBAGE
// GARBAGE: garbage+0x0: {{.*}}0xffffffff is no instruction of gfx942
kernel garbage
  .long 0xffffffff
  s_endpgm
