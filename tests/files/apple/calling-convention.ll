; RUN: tinsel llc -mtriple=arm64-apple-macosx -stop-after=irtranslator %s -o - | FileCheck %s
; RUN: tinsel llc -mtriple=arm64-apple-macosx-elf -stop-after=irtranslator %s -o - | FileCheck %s
; RUN: tinsel llc -mtriple=aarch64-linux-gnu -stop-after=irtranslator %s -o - | FileCheck %s --check-prefix=LINUX

; CHECK-LABEL: function @{{_?}}narrow
; CHECK: incoming, size 1, align 16
; CHECK-NEXT: incoming, size 1, align 1, offset 1
; CHECK-NEXT: incoming, size 2, align 2, offset 2
; CHECK-NEXT: incoming, size 1, align 4, offset 4
; CHECK-NEXT: incoming, size 4, align 8, offset 8
; CHECK: :s32 = G_ZEXTLOAD {{.*}} (size 1,
; CHECK-NEXT: G_ASSERT_ZEXT {{.*}}, 1
; CHECK: :s32 = G_SEXTLOAD {{.*}} (size 1,
; CHECK-NEXT: G_ASSERT_SEXT {{.*}}, 8
; CHECK: :s32 = G_ZEXTLOAD {{.*}} (size 2,
; LINUX-LABEL: function @narrow
; LINUX: incoming, size 1, align 8, offset 8
; LINUX-NEXT: incoming, size 2, align 16, offset 16
; LINUX-NEXT: incoming, size 1, align 8, offset 24
; LINUX-NEXT: incoming, size 4, align 16, offset 32
define void @narrow([8 x i64] %taken, i1 zeroext %a, i8 signext %b, i16 zeroext %c, i8 %d, i32 %e) {
  ret void
}

declare void @variadic(i8 signext, ...)

; CHECK-LABEL: function @{{_?}}calls_variadic
; CHECK: outgoing, size 8, align 16
; CHECK-NEXT: outgoing, size 8, align 8, offset 8
; CHECK-NEXT: outgoing, size 8, align 16, offset 16
; CHECK-NEXT: outgoing, size 8, align 16, offset 32
; CHECK-NEXT: outgoing, size 8, align 8, offset 40
; CHECK: [[NAMED:%[0-9]+]]:s32 = G_SEXT
; CHECK-NEXT: :s64 = G_SEXT
; CHECK-NEXT: :f64 = G_FPEXT
; CHECK-NEXT: :s64 = G_ANYEXT
; CHECK: $w0 = COPY [[NAMED]]
; CHECK-NEXT: G_CALL {{.*}}, 0, $w0{{$}}
; LINUX: G_CALL @variadic, {{.*}} $w0, $w1, $s0, $w2, $x4, $x5
define void @calls_variadic(i8 %a, float %b, i128 %c) {
  call void (i8, ...) @variadic(i8 signext %a, i8 signext %a, float %b, i8 %a, i128 %c)
  ret void
}

; CHECK-LABEL: function @{{_?}}odd_pair
; CHECK: [[LOW:%[0-9]+]]:s64 = COPY $x1
; CHECK-NEXT: [[HIGH:%[0-9]+]]:s64 = COPY $x2
; CHECK-NEXT: G_MERGE_VALUES [[LOW]], [[HIGH]]
define i128 @odd_pair(i64 %a, i128 %b) {
  ret i128 %b
}

declare void @llvm.va_start(ptr)

; CHECK-LABEL: function @{{_?}}reads_list
; CHECK: [[FIRST:%[0-9]+]]:s64 = G_FRAME_INDEX
; CHECK: [[LIST:%[0-9]+]]:s64 = COPY $x0
; CHECK-NEXT: G_STORE [[FIRST]], [[LIST]]
; CHECK: :f64 = G_LOAD
; CHECK-NEXT: :f32 = G_FPTRUNC
define float @reads_list(ptr %list, ...) {
  call void @llvm.va_start(ptr %list)
  %value = va_arg ptr %list, float
  ret float %value
}
