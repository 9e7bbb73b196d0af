; Without a triple, each architecture gets its usual system.
; RUN: tinsel abi -format=json -march=arm %s | FileCheck %s --check-prefix=ARM
; ARM: "triple": "armv7a-unknown-linux-gnueabihf"
; RUN: tinsel abi -format=json -march=amdgcn %s | FileCheck %s --check-prefix=GPU
; GPU: "triple": "amdgcn-amd-amdhsa"
; RUN: tinsel abi -format=json -march=aarch64 -mtriple=x86_64-linux-musl -function=@f %s | FileCheck %s --check-prefix=KEPT
; KEPT: "triple": "aarch64-linux-musl"
; KEPT: "name": "f"

declare void @f()
