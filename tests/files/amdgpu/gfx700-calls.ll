; RUN: tinsel llc -mcpu=gfx700 -stop-after=irtranslator -verify-machineinstrs %s -o - | FileCheck %s
; RUN: tinsel llc -mcpu=gfx942 -stop-after=irtranslator -verify-machineinstrs %s -o - | FileCheck %s --check-prefix=NATIVE
; RUN: tinsel abi -mcpu=gfx700 %s | FileCheck %s --check-prefix=ABI
; RUN: not tinsel llc -mcpu=gfx700 %s -o - 2>&1 | FileCheck %s --check-prefix=REFUSED
target triple = "amdgcn-amd-amdhsa"

; Without 16-bit instructions, an i16 travels as an i32, and a half is converted to a float.
; CHECK: [[WORD:%[0-9]+]]:s32 = COPY $vgpr0
; CHECK: [[FLOAT:%[0-9]+]]:f32 = COPY $vgpr1
; CHECK: :s16 = G_TRUNC [[WORD]]
; CHECK: [[HALF:%[0-9]+]]:f16 = G_FPTRUNC [[FLOAT]]
; CHECK: [[RESULT:%[0-9]+]]:f32 = G_FPEXT [[HALF]]
; CHECK: $vgpr0 = COPY [[RESULT]]
; NATIVE: [[HALF:%[0-9]+]]:f16 = COPY $vgpr1
; NATIVE: $vgpr0 = COPY [[HALF]]
; ABI: argument 0 i16 0-15 vgpr0 i32
; ABI: argument 1 half 0-15 vgpr1 float, converted
; REFUSED: error: Tinsel generates code for gfx940, gfx941 and gfx942, but not for gfx700
define half @second(i16 %a, half %b) {
  ret half %b
}
