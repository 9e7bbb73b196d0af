; RUN: tinsel uniformity -format=json %s | FileCheck %s --check-prefix=JSON
; RUN: tinsel uniformity -why=%%sum %s | FileCheck %s --check-prefix=WHY
; RUN: tinsel uniformity -why=i -function=count -format=json < %s | FileCheck %s --check-prefix=UNIFORM
; RUN: tinsel uniformity -format=dot %s | FileCheck %s --check-prefix=DOT
; RUN: not tinsel uniformity -why=%%absent %s 2>&1 | FileCheck %s --check-prefix=VALUE
; RUN: not tinsel uniformity -function=absent %s 2>&1 | FileCheck %s --check-prefix=FUNCTION
; RUN: not tinsel uniformity -mtriple=x86_64 %s 2>&1 | FileCheck %s --check-prefix=CPU
target triple = "amdgcn-amd-amdhsa"

; JSON: {"functions": [
; JSON-NEXT: {"name":"count","divergent":["%id","%done","%sum"]},
; JSON-NEXT: {"name":"odd<name>","divergent":["%0","%\"a&b\""]}
; JSON-NEXT: ]}

; WHY: %sum in @count is divergent
; WHY-NEXT: %sum = add i32 %next, %n{{$}}
; WHY-NEXT: count.cl:5:3: reads a value of a loop that lanes leave in different rounds
; WHY-NEXT: br i1 %done, label %end, label %loop
; WHY-NEXT: reads %done
; WHY-NEXT: %done = icmp eq i32 %next, %id
; WHY-NEXT: reads %id
; WHY-NEXT: %id = call i32 @llvm.amdgcn.workitem.id.x()
; WHY-NEXT: count.cl:2:12: is a source of divergence

; UNIFORM: {"name":"count","value":"%i","chain":[]}

; DOT: digraph {
; DOT: b0 -> b1;
; DOT: bgcolor="mistyrose">%done = icmp
; DOT: b1 -> b2 [color=red, style=dashed];
; DOT: label=<@&#34;odd&#60;name&#62;&#34;>;
; DOT: %&#34;a&#38;b&#34; = add

; VALUE: error: no function defines '%absent'
; FUNCTION: error: the input defines no function @absent
; CPU: error: 'x86_64' is not a GPU

define amdgpu_kernel void @count(i32 %n) !dbg !3 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x(), !dbg !4
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %id
  br i1 %done, label %end, label %loop
end:
  %sum = add i32 %next, %n, !dbg !5
  ret void
}

define i32 @"odd<name>"(i32) {
  %"a&b" = add i32 %0, 1
  ret i32 %"a&b"
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "count.cl", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "count", file: !1, line: 1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 2, column: 12, scope: !3)
!5 = !DILocation(line: 5, column: 3, scope: !3)
