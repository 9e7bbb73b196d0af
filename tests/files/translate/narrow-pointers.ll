; RUN: tinsel llc -mtriple=x86_64-linux-gnu -stop-after=irtranslator %s -o - | FileCheck %s
; RUN: tinsel llc -mtriple=aarch64-linux-gnu -stop-after=irtranslator %s -o - | FileCheck %s
; A 32-bit pointer widens with its sign from address space 270, and with zeros from 271.

; CHECK-LABEL: function @signed
; CHECK: s64 = G_SEXT
define ptr @signed(ptr addrspace(270) %p) {
  %wide = addrspacecast ptr addrspace(270) %p to ptr
  ret ptr %wide
}

; CHECK-LABEL: function @unsigned
; CHECK: s64 = G_ZEXT
define ptr @unsigned(ptr addrspace(271) %p) {
  %wide = addrspacecast ptr addrspace(271) %p to ptr
  ret ptr %wide
}
