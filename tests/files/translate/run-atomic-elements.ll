; RUN: run-program -O0 %s | FileCheck %s
; RUN: run-program -O2 %s | FileCheck %s
; Element-wise atomic copies, which may overlap in either direction, and fills.

@text = global [13 x i8] c"aabbccddeeff\00", align 4
declare i32 @puts(ptr)

define i32 @main() {
  %second = getelementptr i8, ptr @text, i64 2
  %fifth = getelementptr i8, ptr @text, i64 8
  call void @llvm.memmove.element.unordered.atomic.p0.p0.i32(ptr align 2 %second, ptr align 2 @text, i32 6, i32 2)
; CHECK: aaaabbcceeff
  call i32 @puts(ptr @text)
  call void @llvm.memmove.element.unordered.atomic.p0.p0.i32(ptr align 2 @text, ptr align 2 %second, i32 8, i32 2)
; CHECK-NEXT: aabbcceeeeff
  call i32 @puts(ptr @text)
  call void @llvm.memset.element.unordered.atomic.p0.i64(ptr align 4 @text, i8 122, i64 4, i32 4)
  call void @llvm.memcpy.element.unordered.atomic.p0.p0.i64(ptr align 4 %fifth, ptr align 4 @text, i64 0, i32 4)
; CHECK-NEXT: zzzzcceeeeff
  call i32 @puts(ptr @text)
  ret i32 0
}
