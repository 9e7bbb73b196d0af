; A dot product, four lanes at a time.
; On x86, try the feature +sse4.1 with the second function.

define float @dot(ptr %a, ptr %b, i32 %groups) nounwind {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sums = phi <4 x float> [ zeroinitializer, %entry ], [ %added, %loop ]
  %a.i = getelementptr <4 x float>, ptr %a, i32 %i
  %b.i = getelementptr <4 x float>, ptr %b, i32 %i
  %x = load <4 x float>, ptr %a.i
  %y = load <4 x float>, ptr %b.i
  %products = fmul <4 x float> %x, %y
  %added = fadd <4 x float> %sums, %products
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %groups
  br i1 %more, label %loop, label %done

done:
  %sum = call reassoc float @llvm.vector.reduce.fadd.v4f32(float -0.0, <4 x float> %added)
  ret float %sum
}

define <4 x i32> @multiply(<4 x i32> %a, <4 x i32> %b) nounwind {
  %products = mul <4 x i32> %a, %b
  ret <4 x i32> %products
}
