; RUN: tinsel llc -mtriple=aarch64 -O2 -verify-machineinstrs %s -o - | FileCheck %s

@counter = internal global i32 0
@elsewhere = external global i32
declare void @taken()

; CHECK-LABEL: scaled_index:
; CHECK: ldrsh w0, [x0, w1, sxtw #1]
define i32 @scaled_index(ptr %p, i32 %i) {
  %wide = sext i32 %i to i64
  %at = getelementptr i16, ptr %p, i64 %wide
  %value = load i16, ptr %at
  %result = sext i16 %value to i32
  ret i32 %result
}

; CHECK-LABEL: far_offset:
; CHECK: add [[BASE:x[0-9]+]], x0, #64, lsl #12
; CHECK-NEXT: ldr x0, {{\[}}[[BASE]], #8]
define i64 @far_offset(ptr %p) {
  %at = getelementptr i8, ptr %p, i64 262152
  %value = load i64, ptr %at
  ret i64 %value
}

; CHECK-LABEL: symbols:
; CHECK: adrp [[ENTRY:x[0-9]+]], :got:elsewhere
; CHECK-NEXT: ldr [[ENTRY]], {{\[}}[[ENTRY]], :got_lo12:elsewhere]
; CHECK: adrp [[PAGE:x[0-9]+]], counter
; CHECK-NEXT: str {{w[0-9]+}}, {{\[}}[[PAGE]], :lo12:counter]
define void @symbols() {
  %value = load i32, ptr @elsewhere
  store i32 %value, ptr @counter
  ret void
}

; CHECK-LABEL: operands:
; CHECK: add [[SUM:x[0-9]+]], x0, w1, uxtb #2
; CHECK-NEXT: bic [[REST:x[0-9]+]], [[SUM]], x2, lsr #7
; CHECK-NEXT: eor x0, [[REST]], #0xff00ff00ff00ff00
define i64 @operands(i64 %a, i8 %b, i64 %c) {
  %wide = zext i8 %b to i64
  %scaled = shl i64 %wide, 2
  %sum = add i64 %scaled, %a
  %shifted = lshr i64 %c, 7
  %not = xor i64 %shifted, -1
  %rest = and i64 %not, %sum
  %result = xor i64 %rest, -71777214294589696
  ret i64 %result
}

; CHECK-LABEL: field_times_word:
; CHECK: ubfx [[FIELD:w[0-9]+]], w0, #3, #5
; CHECK-NEXT: umaddl x0, [[FIELD]], w1, x2
define i64 @field_times_word(i32 %a, i32 %b, i64 %c) {
  %shifted = lshr i32 %a, 3
  %field = and i32 %shifted, 31
  %x = zext i32 %field to i64
  %y = zext i32 %b to i64
  %product = mul i64 %x, %y
  %result = add i64 %product, %c
  ret i64 %result
}

; CHECK-LABEL: chain:
; CHECK: cmp w0, #5
; CHECK-NEXT: fccmp d0, d1, #0, gt
; CHECK-NEXT: csinc w0, w1, w2, mi
define i32 @chain(i32 %a, i32 %b, i32 %c, double %x, double %y) {
  %large = icmp sgt i32 %a, 5
  %less = fcmp olt double %x, %y
  %both = and i1 %large, %less
  %next = add i32 %c, 1
  %result = select i1 %both, i32 %b, i32 %next
  ret i32 %result
}

; CHECK-LABEL: branches:
; CHECK: {{cbn?z}} x0
; CHECK: {{tbn?z}} x1, #40
define void @branches(ptr %p, i64 %bits) {
  %null = icmp eq ptr %p, null
  br i1 %null, label %end, label %second
second:
  store volatile i8 0, ptr %p
  %bit = and i64 %bits, 1099511627776
  %set = icmp ne i64 %bit, 0
  br i1 %set, label %call, label %end
call:
  tail call void @taken()
  ret void
end:
  ret void
}

; CHECK-LABEL: carries:
; CHECK: adds x0, x0, x2
; CHECK-NEXT: {{adcs?}} x1, x1, x3
define i128 @carries(i128 %a, i128 %b) {
  %sum = add i128 %a, %b
  ret i128 %sum
}

; CHECK-LABEL: pairs:
; CHECK: ldp [[LOW:q[0-9]+]], [[HIGH:q[0-9]+]], [x1]
; CHECK-NEXT: stp [[LOW]], [[HIGH]], [x0]
; CHECK-NEXT: str xzr, [x0, #32]
; CHECK-NEXT: ret
define void @pairs(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 32, i1 false)
  %first = getelementptr i8, ptr %to, i64 32
  %second = getelementptr i8, ptr %to, i64 36
  store i32 0, ptr %second
  store i32 0, ptr %first
  ret void
}

; The store between them may be to either.
; CHECK-LABEL: no_pair:
; CHECK-NOT: ldp
; CHECK: ret
define i64 @no_pair(ptr %p, ptr %q) {
  %a = load i64, ptr %p
  store i64 1, ptr %q
  %next = getelementptr i64, ptr %p, i64 1
  %b = load i64, ptr %next
  %sum = add i64 %a, %b
  ret i64 %sum
}

; CHECK-LABEL: vectors:
; CHECK: umull [[PRODUCT:v[0-9]+]].8h, v0.8b, v1.8b
; CHECK: zip1 v0.8h, [[PRODUCT]].8h, v2.8h
define <8 x i16> @vectors(<8 x i8> %a, <8 x i8> %b, <8 x i16> %c) {
  %x = zext <8 x i8> %a to <8 x i16>
  %y = zext <8 x i8> %b to <8 x i16>
  %product = mul <8 x i16> %x, %y
  %result = shufflevector <8 x i16> %product, <8 x i16> %c, <8 x i32> <i32 0, i32 8, i32 1, i32 9, i32 2, i32 10, i32 3, i32 11>
  ret <8 x i16> %result
}

; CHECK-LABEL: exclusive_loop:
; CHECK: ldaxrh
; CHECK-NEXT: add
; CHECK-NEXT: stxrh
; CHECK-NEXT: cbnz
; CHECK-LABEL: one_instruction:
; CHECK: ldaddl x1, x0, [x0]
define i16 @exclusive_loop(ptr %p, i16 %a) {
  %old = atomicrmw add ptr %p, i16 %a acquire
  ret i16 %old
}
define i64 @one_instruction(ptr %p, i64 %a) "target-features"="+lse" {
  %old = atomicrmw add ptr %p, i64 %a release
  ret i64 %old
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

; CHECK-LABEL: asm_operands:
; CHECK: mov x9, x0
; CHECK: fmov d0, d5
define double @asm_operands(i64 %a, ptr %p) {
  %result = call double asm sideeffect "", "={d5},{x9},*Q,~{cc}"(i64 %a, ptr elementtype(i32) %p)
  ret double %result
}
