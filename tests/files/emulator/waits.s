// A register may not be used while a load of it may be in flight.
// RUN: tinsel mc -triple=amdgcn-amd-amdhsa -mcpu=gfx942 -filetype=obj -I %S/Inputs %s -o %t.o
.include "kernel.inc"

// RUN: not tinsel emulate %t.o -kernel=vector -grid=64 -block=64 out:%t.bin:1024 2>&1 | FileCheck %s --check-prefix=VECTOR
// RUN: tinsel emulate %t.o -kernel=vector -grid=64 -block=64 -no-checks out:%t.bin:1024
// VECTOR: error: vector+0x24: v_add_u32_e32 v3, v1, v2: missing s_waitcnt vmcnt(0): reads v2 while a load of it may be in flight
// VECTOR: note: in group 0,0,0, wave 0, lane 0 and all others
// VECTOR: note: the earlier instruction is vector+0x18: global_load_dword v2, v31, s[4:5]
kernel vector
  buffer
  global_load_dword v1, v31, s[4:5]
  global_load_dword v2, v31, s[4:5]
  s_waitcnt vmcnt(1)
  v_add_u32 v3, v1, v2
  s_endpgm

// Stores count too, and one load may overwrite another.
// RUN: tinsel emulate %t.o -kernel=in_order -grid=64 -block=64 out:%t.bin:1024
kernel in_order
  buffer
  global_load_dword v1, v31, s[4:5]
  global_load_dword v1, v31, s[4:5]
  global_store_dword v31, v0, s[4:5]
  s_waitcnt vmcnt(1)
  v_mov_b32 v2, v1
  s_endpgm

// RUN: not tinsel emulate %t.o -kernel=overwrite -grid=64 -block=64 out:%t.bin:1024 2>&1 | FileCheck %s --check-prefix=OVERWRITE
// OVERWRITE: missing s_waitcnt vmcnt(0): writes v1
kernel overwrite
  buffer
  global_load_dword v1, v31, s[4:5]
  v_mov_b32 v1, 0
  s_endpgm

// RUN: not tinsel emulate %t.o -kernel=other_counter -grid=64 -block=64 out:%t.bin:1024 2>&1 | FileCheck %s --check-prefix=OTHER-COUNTER
// OTHER-COUNTER: missing s_waitcnt vmcnt(0): writes v1
kernel other_counter, local=256
  buffer
  global_load_dword v1, v31, s[4:5]
  s_waitcnt lgkmcnt(0)
  ds_read_b32 v1, v31
  s_endpgm

// The counter stops at 63.
// RUN: tinsel emulate %t.o -kernel=full_counter -grid=64 -block=64 out:%t.bin:1024
kernel full_counter
  buffer
  global_load_dword v1, v31, s[4:5]
  .rept 63
  global_load_dword v2, v31, s[4:5]
  .endr
  v_mov_b32 v3, v1
  s_endpgm

// RUN: not tinsel emulate %t.o -kernel=nearly_full -grid=64 -block=64 out:%t.bin:1024 2>&1 | FileCheck %s --check-prefix=NEARLY-FULL
// NEARLY-FULL: missing s_waitcnt vmcnt(62): reads v1
kernel nearly_full
  buffer
  global_load_dword v1, v31, s[4:5]
  .rept 62
  global_load_dword v2, v31, s[4:5]
  .endr
  v_mov_b32 v3, v1
  s_endpgm

// Scalar loads finish in any order.
// RUN: not tinsel emulate %t.o -kernel=scalar -grid=64 -block=64 2>&1 | FileCheck %s --check-prefix=SCALAR
// SCALAR: missing s_waitcnt lgkmcnt(0): reads s4
kernel scalar
  s_load_dword s4, s[0:1], 0
  s_load_dword s5, s[0:1], 4
  s_waitcnt lgkmcnt(1)
  s_mov_b32 s6, s4
  s_endpgm

// RUN: not tinsel emulate %t.o -kernel=local -grid=64 -block=64 2>&1 | FileCheck %s --check-prefix=LOCAL
// LOCAL: missing s_waitcnt lgkmcnt(0): reads v2
kernel local, local=4
  v_mov_b32 v3, 0
  ds_read_b32 v1, v3
  ds_read_b32 v2, v3
  s_waitcnt lgkmcnt(1)
  v_mov_b32 v4, v1
  v_mov_b32 v4, v2
  s_endpgm

// RUN: not tinsel emulate %t.o -kernel=local_then_scalar -grid=64 -block=64 2>&1 | FileCheck %s --check-prefix=LOCAL-THEN-SCALAR
// LOCAL-THEN-SCALAR: missing s_waitcnt lgkmcnt(0): reads v1
kernel local_then_scalar, local=4
  v_mov_b32 v3, 0
  ds_read_b32 v1, v3
  s_load_dword s4, s[0:1], 0
  s_waitcnt lgkmcnt(1)
  v_mov_b32 v4, v1
  s_endpgm

// RUN: not tinsel emulate %t.o -kernel=flat -grid=64 -block=64 out:%t.bin:1024 2>&1 | FileCheck %s --check-prefix=FLAT
// FLAT: missing s_waitcnt lgkmcnt(0): reads v1
kernel flat
  buffer
  v_mov_b64 v[2:3], s[4:5]
  flat_load_dword v1, v[2:3]
  s_waitcnt vmcnt(0)
  v_mov_b32 v4, v1
  s_endpgm

// A flat access may finish before an older global one.
// RUN: not tinsel emulate %t.o -kernel=overtaken -grid=64 -block=64 out:%t.bin:1024 2>&1 | FileCheck %s --check-prefix=OVERTAKEN
// OVERTAKEN: missing s_waitcnt vmcnt(0): reads v1
kernel overtaken
  buffer
  v_mov_b64 v[2:3], s[4:5]
  global_load_dword v1, v31, s[4:5]
  flat_load_dword v5, v[2:3]
  s_waitcnt vmcnt(1)
  v_mov_b32 v4, v1
  s_endpgm

// RUN: not tinsel emulate %t.o -kernel=branch -grid=64 -block=64 2>&1 | FileCheck %s --check-prefix=BRANCH
// BRANCH: missing s_waitcnt lgkmcnt(0): reads vcc_lo
kernel branch
  s_load_dwordx2 vcc, s[0:1], 0
  s_cbranch_vccz 0
  s_endpgm

// RUN: not tinsel emulate %t.o -kernel=barrier -grid=128 -block=128 2>&1 | FileCheck %s --check-prefix=BARRIER
// BARRIER: missing s_waitcnt lgkmcnt(0) before s_barrier: reads offset 256 of local memory, but wave 1 reached
// BARRIER: the earlier instruction is {{.*}} ds_write_b32
kernel barrier, local=512
  v_lshlrev_b32 v1, 2, v0
  ds_write_b32 v1, v0
  s_barrier
  v_xor_b32 v1, 256, v1
  ds_read_b32 v2, v1
  s_endpgm
