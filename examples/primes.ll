; Counts the primes below a million with the sieve of Eratosthenes.
;
;   npx tinsel run examples/primes.ll
;
; It states no triple, so it is built for the machine that runs it.

@composite = internal global [1000000 x i8] zeroinitializer
@format = private unnamed_addr constant [21 x i8] c"%d primes below %ld\0A\00"

declare i32 @printf(ptr, ...)

define i32 @count_primes(ptr %composite, i64 %limit) nounwind {
entry:
  br label %candidate

candidate:
  %n = phi i64 [ 2, %entry ], [ %next, %advance ]
  %count = phi i32 [ 0, %entry ], [ %counted, %advance ]
  %flag.address = getelementptr i8, ptr %composite, i64 %n
  %flag = load i8, ptr %flag.address
  %is.prime = icmp eq i8 %flag, 0
  br i1 %is.prime, label %prime, label %advance

prime:
  %one.more = add i32 %count, 1
  %square = mul i64 %n, %n
  %has.multiples = icmp ult i64 %square, %limit
  br i1 %has.multiples, label %cross.out, label %advance

cross.out:
  %multiple = phi i64 [ %square, %prime ], [ %next.multiple, %cross.out ]
  %multiple.address = getelementptr i8, ptr %composite, i64 %multiple
  store i8 1, ptr %multiple.address
  %next.multiple = add i64 %multiple, %n
  %more.multiples = icmp ult i64 %next.multiple, %limit
  br i1 %more.multiples, label %cross.out, label %advance

advance:
  %counted = phi i32 [ %count, %candidate ], [ %one.more, %prime ], [ %one.more, %cross.out ]
  %next = add i64 %n, 1
  %more = icmp ult i64 %next, %limit
  br i1 %more, label %candidate, label %done

done:
  ret i32 %counted
}

define i32 @main() nounwind {
  %count = call i32 @count_primes(ptr @composite, i64 1000000)
  call i32 (ptr, ...) @printf(ptr @format, i32 %count, i64 1000000)
  ret i32 0
}
