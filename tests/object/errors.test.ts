import { expect, test } from 'vitest';
import { run, TINSEL } from '../support/tools.ts';

const difference = (left, right) => `i64 sub (i64 ptrtoint (ptr ${left} to i64), i64 ptrtoint (ptr ${right} to i64))`;

test.for([
  ['module asm "frob"', "unknown instruction 'frob'"],
  ['module asm "data:"', "'data' is already defined"],
  [`@g = global ${difference('@data', '@outside')}`, "cannot subtract 'outside'"],
  [`@g = constant ${difference('@outside', '@data')}, section "other"`, "cannot subtract 'data'"],
  ['@g = global i64 add (i64 ptrtoint (ptr @data to i64), i64 ptrtoint (ptr @outside to i64))', 'can only add a number'],
  ['@g = global i24 ptrtoint (ptr @data to i24)', 'cannot hold 24 bits'],
  ['@g = global ptr @thread', 'thread-local'],
  ['@g = global i32 1, section ".bss.mine"', 'can hold only zeros'],
  ['@g = constant [4294967296 x i8] zeroinitializer', 'cannot exceed'],
  ['@g = alias i32, getelementptr (i8, ptr null, i64 8)', 'must point into a global'],
  ['@g = appending global [1 x i32] [i32 1]', 'appending linkage'],
  ['@g = global i32 1, comdat($largest)', "COMDAT selection 'largest'"],
  ['@"\\01data" = global i32 1', "'data' is already defined"],
  ['@"a\\0A.abort" = global i32 1', 'cannot spell', 'asm'],
  ['@g = global i32 1, section "a\\22\\0A.abort"', 'cannot spell', 'asm'],
])('%s is refused at its line', ([line, message, fileType = 'obj']) => {
  const input = `$largest = comdat largest\n@data = global i32 1\n@outside = external global i32\n@thread = thread_local global i32 0\n${line}\n`;
  const { status, stderr } = run([...TINSEL, 'llc', '-mtriple=x86_64-linux-gnu', `-filetype=${fileType}`, '-o', '-', '-'], { input });
  expect(status).toBe(1);
  expect(stderr).toMatch(/:5:\d+: error: /);
  expect(stderr).toContain(message);
});
