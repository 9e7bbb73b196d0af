target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @nap() {
  call void @llvm.amdgcn.s.sleep(i32 128)
  ret void
}

declare void @llvm.amdgcn.s.sleep(i32 immarg)
