; Each global goes in the section that its contents call for, in text and in the object alike.
; RUN: tinsel llc -mtriple=x86_64-linux-gnu -filetype=obj %s -o %t.o
; RUN: llvm-objdump -t %t.o | FileCheck %s --check-prefixes=ALL,SHARED,PIC
; RUN: tinsel llc -mtriple=x86_64-linux-gnu %s -o - | llvm-mc -triple=x86_64-linux-gnu -filetype=obj -o %t.o
; RUN: llvm-objdump -t %t.o | FileCheck %s --check-prefixes=ALL,SHARED,PIC
; RUN: tinsel llc -mtriple=x86_64-linux-gnu -relocation-model=static -filetype=obj %s -o %t.o
; RUN: llvm-objdump -t %t.o | FileCheck %s --check-prefixes=ALL,SHARED,STATIC
; RUN: tinsel llc -mtriple=x86_64-linux-gnu -data-sections -function-sections %s -o - | FileCheck %s --check-prefix=APART

; SHARED-DAG: F .text {{.*}} code
; APART: .section .text.code,"ax",@progbits
define void @code() {
  ret void
}

; ALL-DAG: F .text.unlikely. {{.*}} rare
; APART: .section .text.unlikely.rare,"ax",@progbits
define void @rare() cold {
  ret void
}

; SHARED-DAG: g O .data {{0+}}4 data
; APART: .section .data.data,"aw",@progbits
@data = global i32 1
; SHARED-DAG: l O .bss 0000010000000000 huge
; APART: .section .bss.huge,"aw",@nobits
@huge = internal global [1099511627776 x i8] zeroinitializer
; SHARED-DAG: O .rodata {{0+}}8 constant
@constant = constant i64 0
; ALL-DAG: O .rodata.cst8 {{0+}}8 mergeable
; APART: .section .rodata.cst8,"aM",@progbits,8
@mergeable = unnamed_addr constant double 1.0
; ALL-DAG: O .rodata.str1.1 {{0+}}3 string
; APART: .section .rodata.str1.1,"aMS",@progbits,1
@string = unnamed_addr constant [3 x i8] c"hi\00"
; ALL-DAG: O .rodata.str2.2 {{0+}}6 wide
@wide = unnamed_addr constant [3 x i16] [i16 256, i16 1, i16 0]
; SHARED-DAG: O .rodata {{0+}}3 two_strings
@two_strings = unnamed_addr constant [3 x i8] c"a\00\00"
; PIC-DAG: O .data.rel.ro {{0+}}8 pointer
; STATIC-DAG: O .rodata {{0+}}8 pointer
@pointer = constant ptr @data
; SHARED-DAG: .tdata {{0+}}4 thread
; APART: .section .tdata.thread,"awT",@progbits
@thread = thread_local global i32 1
; SHARED-DAG: .tbss {{0+}}4 thread_zero
@thread_zero = thread_local global i32 0
; ALL-DAG: {{0+}}4 O *COM* {{0+}}20 tentative
; APART: .comm tentative,4,32
@tentative = common global i32 0, align 32
; SHARED-DAG: w .tbss {{0+}}4 thread_tentative
@thread_tentative = common thread_local global i32 0

; Two kinds of contents under one name get a section each, so that neither has the other's permissions.
; ALL-DAG: O mine {{0+}}4 read_only
; ALL-DAG: O mine {{0+}}4 writable
; APART: .section mine,"a",@progbits
; APART: .section mine,"aw",@progbits,unique,1
@read_only = constant i32 0, section "mine"
@writable = global i32 0, section "mine"

; ALL-DAG: O .data.kept {{0+}}4 kept
; APART: .section .data.kept,"awR",@progbits
@kept = internal global i32 1
@llvm.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"

; ALL-DAG: w O .data.grouped {{0+}}4 .hidden grouped
; APART: .section .data.grouped,"awG",@progbits,grouped,comdat
$grouped = comdat any
@grouped = linkonce_odr hidden global i32 1, comdat

; APART: .section ".note.GNU-stack","",@progbits
