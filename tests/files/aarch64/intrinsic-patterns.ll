; RUN: tinsel llc -mtriple=aarch64 -O2 -mattr=+crc %s -o - | FileCheck %s
; RUN: tinsel llc -mtriple=aarch64 -O0 -mattr=+crc %s -o - | FileCheck %s
; RUN: not tinsel llc -mtriple=aarch64 %s -o - 2>&1 | FileCheck %s --check-prefix=PLAIN

; CHECK-LABEL: barriers:
; CHECK: dmb ish
; CHECK-NEXT: dsb sy
; CHECK-NEXT: isb
; CHECK-NEXT: hint #127
define void @barriers() {
  call void @llvm.aarch64.dmb(i32 11)
  call void @llvm.aarch64.dsb(i32 15)
  call void @llvm.aarch64.isb(i32 15)
  call void @llvm.aarch64.hint(i32 127)
  ret void
}

; CHECK-LABEL: checksum:
; CHECK: crc32cx [[SUM:w[0-9]+]], {{w[0-9]+}}, {{x[0-9]+}}
; CHECK: crc32b {{w[0-9]+}}, [[SUM]], {{w[0-9]+}}
; PLAIN: error: the intrinsic 'llvm.aarch64.crc32b' needs HasCRC, which this function's processor lacks
define i32 @checksum(i32 %sum, i64 %data) {
  %a = call i32 @llvm.aarch64.crc32cx(i32 %sum, i64 %data)
  %b = call i32 @llvm.aarch64.crc32b(i32 %a, i32 7)
  ret i32 %b
}

declare void @llvm.aarch64.dmb(i32)
declare void @llvm.aarch64.dsb(i32)
declare void @llvm.aarch64.isb(i32)
declare void @llvm.aarch64.hint(i32)
declare i32 @llvm.aarch64.crc32cx(i32, i64)
declare i32 @llvm.aarch64.crc32b(i32, i32)
