.syntax unified
.arch armv7-a
.fpu vfpv3-d16
.eabi_attribute 28, 1
.eabi_attribute Tag_ABI_align_needed, 1
.arm
.globl f
.type f,%function
f: .fnstart
.save {r4-r7,lr}
push {r4-r7,lr}
.setfp fp, sp, #8
.vsave {d8-d10}
.pad #1024
stmfd sp!, {r0, r1}
ldmfd sp!, {r0, pc}
ldmiaeq r0, {r1}
add r0, #1
add r0, r1
adds r0, r1, lsl #2
add r0, r1, #-4
and r0, r1, #0xffffff00
cmp r0, #-1
lsl r0, #2
mov r0, r1, asl #2
movw r0, #:lower16:ext
movt r0, #:upper16:ext
movw r0, :lower16:(ext-(1f+8))
movt r0, :upper16:(ext-(1f+8))
movt r0, #:upper16:0x12345678
1: adr r0, 1b
adr r0, 2f
ldr r0, 2f
ldr r0, 1b
ldrh r0, 1b
ldrd r0, r1, 2f
vldr d0, 2f
vldr.32 s0, 1b
pld 1b
ldr r0, =ext
ldreq r0, =0x12345
ldr r0, =0x12345
bl ext(PLT)
bleq ext
blx ext
b ext
bls 1b
bxeq lr
swi 0
.ltorg
2: .word ext(GOT), t(tlsgd), ext(target1), _GLOBAL_OFFSET_TABLE_-(1b+8), t(TLSLDO)
nop
.fnend
g: .fnstart
.save {r0,r4,r5}
.pad #8
.personality pers
bx lr
.handlerdata
.word 0
.fnend
h: .fnstart
.save {r4,lr}
nop
.fnend
.word 1
nop
