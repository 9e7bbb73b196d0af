; RUN: tinsel llc -O2 -verify-machineinstrs %s -o - | FileCheck %s --check-prefixes=CHECK,PIC
; RUN: tinsel llc -O2 -verify-machineinstrs -relocation-model=static %s -o - | FileCheck %s --check-prefixes=CHECK,STATIC

@table = dso_local global [64 x i32] zeroinitializer
@elsewhere = external global [4 x i32]

; CHECK-LABEL: scaled:
; CHECK: movl 12(%rdi,%rsi,4), %eax
define i32 @scaled(ptr %base, i64 %index) {
  %next = add i64 %index, 3
  %address = getelementptr i32, ptr %base, i64 %next
  %value = load i32, ptr %address
  ret i32 %value
}

; CHECK-LABEL: across_blocks:
; CHECK-NOT: lea
; CHECK: movl 40(%rdi), %eax
define i32 @across_blocks(ptr %base, i1 %go) {
  %address = getelementptr i8, ptr %base, i64 40
  br i1 %go, label %read, label %skip
read:
  %value = load i32, ptr %address
  ret i32 %value
skip:
  ret i32 0
}

; CHECK-LABEL: indexed_global:
; PIC: leaq {{.*table.*}}(%rip), [[BASE:%[a-z0-9]+]]
; PIC: movl ([[BASE]],%rdi,4), %eax
; STATIC: movl table(,%rdi,4), %eax
define i32 @indexed_global(i64 %index) {
  %address = getelementptr i32, ptr @table, i64 %index
  %value = load i32, ptr %address
  ret i32 %value
}

; CHECK-LABEL: shares_the_got_load:
; PIC: movq elsewhere@GOTPCREL(%rip), [[BASE:%[a-z0-9]+]]
; PIC-NOT: GOTPCREL
; PIC: movl $2, 4([[BASE]])
define void @shares_the_got_load() {
  store i32 1, ptr @elsewhere
  store i32 2, ptr getelementptr (i8, ptr @elsewhere, i64 4)
  ret void
}

; CHECK-LABEL: segment:
; CHECK: movq %fs:16(%rdi), %rax
define i64 @segment(ptr addrspace(257) %base) {
  %address = getelementptr i8, ptr addrspace(257) %base, i64 16
  %value = load i64, ptr addrspace(257) %address
  ret i64 %value
}

; CHECK-LABEL: three_operations:
; CHECK: leal 7(%rdi,%rsi,8), %eax
define i32 @three_operations(i32 %a, i32 %b) {
  %scaled = shl i32 %b, 3
  %sum = add i32 %a, %scaled
  %result = add i32 %sum, 7
  ret i32 %result
}
