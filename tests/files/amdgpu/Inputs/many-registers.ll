define amdgpu_kernel void @large_group() {
  call void @greedy()
  ret void
}

define void @greedy() "amdgpu-flat-work-group-size"="1,64" {
  call void asm sideeffect "", "~{v199}"()
  ret void
}
