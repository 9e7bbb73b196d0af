.arch armv8.2-a+crypto+nofp16
.text
# A line may start with this.
.globl f
f: .cfi_startproc
hint #25
.cfi_negate_ra_state
stp fp, lr, [sp, #-16]!
.cfi_offset w30, -8
.cfi_offset b8, -16
mov x0, #0xffff0000ffff0000
mov w0, -1
mov w0, #0xffff0000
MOV X0, SP
mov sp, x1
mov x0, 65536
add x0, x1, -4
add x0, x1, 4096
cmp w0, -1
add x0, sp, x1
add x0, sp, x1, lsl 2
add x0, sp, w1, uxtw
add w0, wsp, w1
sub sp, sp, 1, lsl 12
and w0, w0, -16
bic x0, x0, #15
ldr x0, [x1, -8]
ldr x0, [x1, 4]
ldr w0, [x1, w2, sxtw 2]
ldrb w0, [x1, x2, lsl 0]
ldr q0, [ x1 , /* c */ #(1+1)*16 ]
ld1 {v0.16b - v3.16b}, [x0], 64
ld2 {v31.4s,v0.4s}, [x0]
ld1 {v0.s}[1], [x0], #4
tbl v0.16b, {v1.16b}, v2.16b
tbl v0.16b, {v1.16b-v2.16b}, v2.16b
fmov d0, 1.0e+0
fmov s0, #-0.5
fmov d0, #0.0
fmov v0.2d, 2
fcmp d0, #0.0
cmeq v0.4s, v0.4s, 0
fcmeq v0.4s, v0.4s, 0
movi v0.2d, #0
movi d0, 0xff00
movi v0.4s, 0x12, lsl 8
mov v0.4s, v1.4s
ins v0.d[1], x0
umov w0, v0.s[1]
sxtl v0.8h, v0.8b
uxtw x0, w1
uxtb w0, w1
ubfm x0, x1, 3, 5
lsl x0, x1, 0
bfi x0, x1, 0, 4
ubfiz w0, w1, 0, 8
tbz x0, 3, 1f
beq 1f
b.cs f
b.hs ext
cset w0, cc
bti c
paciasp
dc zva, x0
mrs x0, tpidr_el0
mrs x0, s3_3_c4_c2_0
msr daifset, 2
dmb ish
prfm pldl1keep, [x0, 64]
1: adrp x0, s1
add x0, x0, :lo12:s1
ldr x0, [x0, #:lo12:s1+8]
adrp x0, :got:ext
ldr x0, [x0, :got_lo12:ext]
ldr x0, [x0, #:gotpage_lo15:ext]
add x0, x0, #:tprel_hi12:t, lsl #12
add x0, x0, :tprel_hi12:t
add x0, x0, #:tprel_lo12_nc:t
ldr w0, [x0, :tprel_lo12_nc:t]
add x0, x0, :dtprel_hi12:t
add x0, x0, :dtprel_lo12_nc:t
adrp x0, :gottprel:t
ldr x0, [x0, :gottprel_lo12:t]
movz x0, #:abs_g3:ext
movk x0, #:abs_g0_nc:ext
movk x0, #:abs_g1_nc:0x12345678
adr x0, 1b
ldr x0, 2f
ldr x0, ext
ldr x0, =ext
ldr w0, =0x12345
ldr x0, =1
mov x0, #(2f - 1b)
tmp .req x9
add tmp, tmp, #1
.unreq tmp
bl ext
b ext
.inst 0xd503201f
2: .xword 5
ret
.cfi_endproc
