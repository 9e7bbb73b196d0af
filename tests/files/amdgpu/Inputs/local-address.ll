@tile = addrspace(3) global [4 x i32] poison
@table = addrspace(1) global ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @tile, i32 1)
