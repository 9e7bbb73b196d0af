// Starts a kernel. It gets its arguments' address in s[0:1], its group's id in s2, and the work-item's in v0.
.macro kernel name, vgprs=48, accum=32, local=0, private=0, denormals=3
  .rodata
  .p2align 6
  .amdhsa_kernel \name
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr \vgprs
    .amdhsa_next_free_sgpr 18
    .amdhsa_accum_offset \accum
    .amdhsa_group_segment_fixed_size \local
    .amdhsa_private_segment_fixed_size \private
    .amdhsa_enable_private_segment 1
    .amdhsa_float_denorm_mode_32 \denormals
  .end_amdhsa_kernel
  .text
  .globl \name
  .protected \name
  .p2align 8
  .type \name,@function
\name:
.endm

// Loads the first argument, a buffer, into s[4:5], and the offset of the lane's word in it into v31.
.macro buffer
  s_load_dwordx2 s[4:5], s[0:1], 0
  v_lshlrev_b32 v31, 2, v0
  s_waitcnt lgkmcnt(0)
.endm

// Stores each lane's value in the next word of the buffer.
.macro emit value
  s_nop 2
  v_mov_b32 v30, \value
  global_store_dword v31, v30, s[4:5]
  v_add_u32 v31, stride, v31
.endm
.set stride, 4
