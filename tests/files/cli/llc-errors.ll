; RUN: not tinsel llc -mtriple=vax-dec-vms < %s 2>&1 | FileCheck %s --check-prefix=TRIPLE
; TRIPLE: tinsel llc: error: unsupported target triple 'vax-dec-vms'
; RUN: not tinsel llc -march=vax < %s 2>&1 | FileCheck %s --check-prefix=ARCH
; ARCH: error: unknown architecture 'vax'
; RUN: not tinsel llc -mcpu=z80 < %s 2>&1 | FileCheck %s --check-prefix=CPU
; CPU: error: {{.*}}'z80'
; RUN: not tinsel llc -mattr=+sse2,+wings < %s 2>&1 | FileCheck %s --check-prefix=FEATURE
; FEATURE: error: {{.*}}wings'
; RUN: not tinsel llc -stop-after=lunch < %s 2>&1 | FileCheck %s --check-prefix=PASS
; PASS: error: unknown pass 'lunch'; the passes are irtranslator,
; RUN: not tinsel llc -O7 < %s 2>&1 | FileCheck %s --check-prefix=LEVEL
; LEVEL: error: {{.*}}'7' is invalid
; RUN: not tinsel llc -filetyp=obj < %s 2>&1 | FileCheck %s --check-prefix=FLAG
; FLAG: error: unknown option '--filetyp'
; FLAG-NEXT: Did you mean --filetype?
; RUN: not tinsel llc %t.ll 2>&1 | FileCheck %s --check-prefix=MISSING
; MISSING: error: cannot read '{{.*}}.ll': no such file or directory

define void @f() {
  ret void
}
