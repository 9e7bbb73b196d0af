; Each work-item counts the Collatz steps of its own number,
; so lanes leave the loop in different rounds.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @steps(ptr addrspace(1) %out, i32 %first, i32 %limit) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %start = add i32 %first, %id
  br label %test

test:
  %n = phi i32 [ %start, %entry ], [ %next, %step ]
  %count = phi i32 [ 0, %entry ], [ %counted, %step ]
  %is.one = icmp eq i32 %n, 1
  br i1 %is.one, label %done, label %step

step:
  %half = lshr i32 %n, 1
  %triple = mul i32 %n, 3
  %grown = add i32 %triple, 1
  %is.odd = trunc i32 %n to i1
  %next = select i1 %is.odd, i32 %grown, i32 %half
  %counted = add i32 %count, 1
  %goes.on = icmp ult i32 %counted, %limit
  br i1 %goes.on, label %test, label %done

done:
  %result = phi i32 [ %count, %test ], [ -1, %step ]
  %address = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %address
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
