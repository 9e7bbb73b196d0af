; REQUIRES: ld64.lld, llvm-objdump
; RUN: tinsel llc -mtriple=arm64-apple-macosx13.0.0 -filetype=obj %s -o %t.o
; RUN: ld64.lld -arch arm64 -platform_version macos 13.0 13.0 -fatal_warnings -dead_strip -e _main %t.o -o %t
; RUN: llvm-objdump -d --no-show-raw-insn %t | FileCheck %s --implicit-check-not=unused
; RUN: tinsel llc -mtriple=arm64-apple-macosx13.0.0 %s -o - | FileCheck %s --check-prefix=TEXT

module asm ".section __TEXT,__text,regular,pure_instructions"
module asm ".private_extern _fetch"
module asm ".p2align 2"
module asm "_fetch: ; a comment"
module asm "  adrp x0, _table@PAGE"
module asm "  ldr x0, [x0, _table@PAGEOFF + 8]"
module asm "Lagain: cbz x0, Lagain"
module asm "  b _helper"
module asm "_unused: ret"
module asm ".data"
module asm ".p2align 3"
module asm "_table: .quad 1, 2"

declare i64 @fetch()

; CHECK: <_helper>:
define internal i64 @helper(i64 %x) {
  ret i64 %x
}

; CHECK: <_main>:
; CHECK: bl {{.*}} <_fetch>
; CHECK: subs x[[N:[0-9]+]], x[[N]], #0x1
; CHECK-NEXT: b.ne {{.*}} <_main+
; TEXT: Lloop0: subs x{{[0-9]+}}, x{{[0-9]+}}, #1 ; once more
define i64 @main() {
  %count = call i64 @fetch()
  %zero = call i64 asm "${:private}loop${:uid}: subs $0, $0, #1 ${:comment} once more\0Ab.ne ${:private}loop${:uid}", "=r,0,~{cc}"(i64 %count)
  ret i64 %zero
}

; CHECK: <_fetch>:
; CHECK-NEXT: adrp x0,
; CHECK-NEXT: ldr x0, [x0, #0x8]
; CHECK-NEXT: cbz x0, {{.*}} <_fetch+0x8>
; CHECK-NEXT: b {{.*}} <_helper>
