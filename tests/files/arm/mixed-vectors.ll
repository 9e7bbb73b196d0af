; RUN: tinsel llc -mtriple=armv7a-linux-gnueabihf -verify-machineinstrs -stop-after=irtranslator %s -o - | FileCheck %s
; Without NEON, the vectors of one aggregate travel lane by lane, and all in the kind of place that the last one asks for.

; CHECK-LABEL: function @floats_in_core
; CHECK-NOT: COPY $s
; CHECK: COPY $r0
; CHECK-NOT: COPY $s
; CHECK: COPY $r3
; CHECK-NOT: COPY $s
; CHECK: G_RET
define void @floats_in_core({ <2 x float>, <2 x i32> } %both) {
  store volatile { <2 x float>, <2 x i32> } %both, ptr null
  ret void
}

; CHECK-LABEL: function @integers_in_vfp
; CHECK-NOT: COPY $r
; CHECK: COPY $s0
; CHECK-NOT: COPY $r
; CHECK: COPY $s3
; CHECK-NOT: COPY $r
; CHECK: G_RET
define void @integers_in_vfp({ <2 x i32>, <2 x float> } %both) {
  store volatile { <2 x i32>, <2 x float> } %both, ptr null
  ret void
}

; Ten doubles would not fit in the registers, and each halfword gets a double's eight bytes of the stack.
; CHECK-LABEL: function @wide_slots
; CHECK: incoming, size 4, {{.*}}offset 56
; CHECK: incoming, size 8, {{.*}}offset 72
define void @wide_slots({ <8 x i16>, <2 x double> } %both) {
  store volatile { <8 x i16>, <2 x double> } %both, ptr null
  ret void
}
