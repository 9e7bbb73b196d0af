; RUN: not tinsel llc -mtriple=x86_64 %s -o %t 2>&1 | FileCheck %s

define void @square(ptr %p) {
  %a = load i65536, ptr %p
  ; CHECK: huge-product.ll:[[@LINE+1]]:3: error: a product of more than 512 words is not supported
  %r = mul i65536 %a, %a
  store i65536 %r, ptr %p
  ret void
}
