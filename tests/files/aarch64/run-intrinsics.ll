; RUN: run-program -target=aarch64 -mattr=+crc -O0 %s | FileCheck %s --match-full-lines
; RUN: run-program -target=aarch64 -mattr=+crc -O2 %s | FileCheck %s --match-full-lines
; Each checksum of "123456789" is worked out in two ways, and must be the polynomial's published check value.

define i32 @main() {
; CHECK: cbf43926 cbf43926
  %ieee.4 = call i32 @llvm.aarch64.crc32w(i32 -1, i32 u0x34333231)
  %ieee.6 = call i32 @llvm.aarch64.crc32h(i32 %ieee.4, i32 u0xffff3635)
  %ieee.8 = call i32 @llvm.aarch64.crc32h(i32 %ieee.6, i32 u0x3837)
  %ieee.9 = call i32 @llvm.aarch64.crc32b(i32 %ieee.8, i32 u0xff39)
  %ieee.long = call i32 @llvm.aarch64.crc32x(i32 -1, i64 u0x3837363534333231)
  %ieee.all = call i32 @llvm.aarch64.crc32b(i32 %ieee.long, i32 u0x39)
  call void @show(i32 %ieee.9, i32 %ieee.all)

; CHECK: e3069283 e3069283
  %castagnoli.4 = call i32 @llvm.aarch64.crc32cw(i32 -1, i32 u0x34333231)
  %castagnoli.6 = call i32 @llvm.aarch64.crc32ch(i32 %castagnoli.4, i32 u0xffff3635)
  %castagnoli.8 = call i32 @llvm.aarch64.crc32ch(i32 %castagnoli.6, i32 u0x3837)
  %castagnoli.9 = call i32 @llvm.aarch64.crc32cb(i32 %castagnoli.8, i32 u0xff39)
  %castagnoli.long = call i32 @llvm.aarch64.crc32cx(i32 -1, i64 u0x3837363534333231)
  %castagnoli.all = call i32 @llvm.aarch64.crc32cb(i32 %castagnoli.long, i32 u0x39)
  call void @show(i32 %castagnoli.9, i32 %castagnoli.all)

; Barriers and hints change no value. intrinsic-patterns.ll checks their operands.
; CHECK: 1 2
  call void @llvm.aarch64.dmb(i32 11)
  call void @llvm.aarch64.dsb(i32 15)
  call void @llvm.aarch64.isb(i32 15)
  call void @llvm.aarch64.hint(i32 1)
  call void @show(i32 -2, i32 -3)
  ret i32 0
}

@format = private constant [7 x i8] c"%x %x\0A\00"
declare i32 @printf(ptr, ...)
define void @show(i32 %a, i32 %b) {
  %notA = xor i32 %a, -1
  %notB = xor i32 %b, -1
  call i32 (ptr, ...) @printf(ptr @format, i32 %notA, i32 %notB)
  ret void
}
