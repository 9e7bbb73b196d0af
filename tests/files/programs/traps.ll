; Each trap raises the signal that llc's does.
; RUN: run-program %s %S/Inputs/traps.c | FileCheck %s --check-prefixes=ILLEGAL,CHECK
; RUN: run-program -target=i386 %s %S/Inputs/traps.c | FileCheck %s --check-prefixes=ILLEGAL,CHECK
; RUN: run-program -target=arm %s %S/Inputs/traps.c | FileCheck %s --check-prefixes=ILLEGAL,CHECK
; RUN: run-program -target=aarch64 %s %S/Inputs/traps.c | FileCheck %s --check-prefixes=BREAK,CHECK

; ILLEGAL: fail: SIGILL
; BREAK: fail: SIGTRAP
define void @fail() {
  call void @llvm.trap()
  ret void
}

; CHECK-NEXT: stop: SIGTRAP
define void @stop() {
  call void @llvm.debugtrap()
  ret void
}
