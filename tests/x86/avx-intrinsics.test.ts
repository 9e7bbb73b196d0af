/** Runs the intrinsics of <immintrin.h> as Tinsel builds clang's IR for them, beside GCC's build of the same source. */
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mustRun, requireExtension, requireTool, runProgram, scratchFile, scratchFolder } from '../support/tools.ts';

// `a`, `b` and `c` are integers; `f`, `g` and `h` floats; `d` and `e` doubles. Capitals are their low halves, or made of those.
const CALLS = `
_mm256_cmp_ps(f, g, 29); _mm256_cmp_pd(d, e, 4); _mm_cmp_ps(F, G, 17); _mm_cmp_ss(F, G, 0); _mm_cmp_sd(D, E, 13);
_mm256_blendv_ps(f, g, h); _mm256_blendv_pd(d, e, (__m256d)a); _mm256_blendv_epi8(a, b, c);
_mm_blendv_ps(F, G, (__m128)A); _mm_blendv_pd(D, E, (__m128d)A); _mm_blendv_epi8(A, B, (__m128i)F);
_mm256_permutevar_ps(f, a); _mm256_permutevar_pd(d, a); _mm_permutevar_ps(F, A); _mm_permutevar_pd(D, A);
_mm256_permutevar8x32_epi32(a, b); _mm256_permutevar8x32_ps(f, b); _mm256_shuffle_epi8(a, b);
_mm256_cvtpd_ps(d); _mm256_cvtpd_epi32(d); _mm256_cvttpd_epi32(d); _mm256_cvtps_epi32(f); _mm256_cvttps_epi32(f); _mm_cvtsd_ss(F, D);
_mm256_sllv_epi32(a, c); _mm256_srlv_epi32(a, c); _mm256_srav_epi32(a, c); _mm_sllv_epi32(A, _mm256_castsi256_si128(c));
_mm256_sllv_epi64(a, _mm256_srli_epi64(c, 32)); _mm256_srlv_epi64(a, _mm256_srli_epi64(c, 32));
_mm256_slli_epi16(a, n); _mm256_sra_epi32(a, _mm_cvtsi32_si128(n)); _mm256_mpsadbw_epu8(a, b, 45);
_mm256_fmaddsub_ps(f, g, h); _mm256_fmsubadd_pd(d, e, d); _mm_fmaddsub_ps(F, G, F); _mm_fmadd_ss(F, G, G); _mm256_fnmsub_ps(f, g, h);
_mm256_testz_si256(a, ~a); _mm256_testc_si256(a, b); _mm256_testnzc_si256(a, b); _mm256_testz_ps(f, g); _mm_testc_pd(D, E);
_mm256_maskload_ps((float *)&g, a); _mm256_maskload_epi64((long long *)&b, a); _mm_maskload_epi32((int *)&b, A); _mm256_lddqu_si256(&b);
_mm256_min_ps(f, g); _mm256_max_pd(d, e); _mm_min_ss(F, G); _mm_sqrt_sd(D, E); _mm_round_ss(F, G, 9); _mm256_round_ps(f, 10);
_mm256_hadd_ps(f, g); _mm256_addsub_pd(d, e); _mm256_dp_ps(f, g, 0x75); _mm256_movemask_epi8(a); _mm256_movemask_pd(d);
_mm256_packs_epi32(a, b); _mm256_packus_epi32(a, b); _mm256_avg_epu8(a, b); _mm256_madd_epi16(a, b); _mm256_sad_epu8(a, b);
_mm256_maddubs_epi16(a, b); _mm256_mulhrs_epi16(a, b); _mm256_sign_epi8(a, b); _mm256_hsub_epi16(a, b); _mm256_mul_epi32(a, b);
_mm256_alignr_epi8(a, b, 5); _mm256_permute2x128_si256(a, b, 0x83); _mm_insert_ps(F, G, 0x98);
_mm256_cvtps_ph(f / 3, 1); _mm_cvtps_ph(F / 7, 8); _mm256_cvtph_ps(A & _mm_set1_epi16(0xbfff)); _cvtsh_ss(n * 999); _cvtss_sh(f[1] / 3, 0);
(_Float16)(h[0] / 7) * (_Float16)h[1]; (float)(_Float16)(h[2] * 5000); (_Float16)(h[3] / 1e6f);
_mm_cmpistri(L, M, 12); _mm_cmpistrm(L, M, 0x44); _mm_cmpestri(L, n, M, 9, 0x18); _mm_cmpestrm(L, -n, M, 20, 1);
_mm_cmpistra(L, M, 8); _mm_cmpistrc(L, M, 8); _mm_cmpistro(L, M, 0); _mm_cmpistrs(L, M, 0); _mm_cmpistrz(L, M, 1);
_mm_cmpestra(L, 2, M, n, 12); _mm_cmpestrc(L, n, M, 5, 0); _mm_cmpestro(L, n, M, 9, 0); _mm_cmpestrs(L, n, M, 9, 0); _mm_cmpestrz(L, 4, M, n, 1);
_mm256_i32gather_epi32(middle, c - _mm256_set1_epi32(20), 4); _mm256_i32gather_pd((double *)middle, C, 8); _mm_i64gather_ps((float *)middle, Q, 1);
_mm256_i64gather_epi32(middle, _mm256_cvtepi32_epi64(C) - 30, 2); _mm_i32gather_epi64((long long *)middle, C, 4);
_mm256_mask_i32gather_ps(f, (float *)middle, _mm256_blendv_epi8(a, c, _mm256_srai_epi32(b, 31)), (__m256)b, 4);
_mm_mask_i64gather_epi32(A, middle, Q, B, 4); _mm_mask_i64gather_pd(D, 0, A, _mm_set1_pd(1), 8);
_mm_mask_i32gather_ps(F, (float *)middle, C, _mm_set1_ps(-0.0f), 4);
(_mm256_maskstore_epi32((int *)&c, a, b), c); (_mm_maskstore_pd((double *)&e, A, D), e)`
  .split(';')
  .map((call) => call.trim());

const SOURCE = `
#include <immintrin.h>
#include <stdio.h>
#include <stdlib.h>
__m256i a, b, c;
__m256 f, g, h;
__m256d d, e;
int n, table[256], *middle = table + 64;
#define A _mm256_castsi256_si128(a)
#define B _mm256_castsi256_si128(b)
#define C _mm256_castsi256_si128(c)
#define L (A & _mm_set1_epi8(15))
#define M (B & _mm_set1_epi8(15))
#define Q _mm_cvtepi32_epi64(C)
#define F _mm256_castps256_ps128(f)
#define G _mm256_castps256_ps128(g)
#define D _mm256_castpd256_pd128(d)
#define E _mm256_castpd256_pd128(e)
__attribute__((noinline)) void show(const char *call, const unsigned char *bytes, int count) {
  printf("%s ", call);
  for (int at = 0; at < count; at++) printf("%02x", bytes[at]);
  puts("");
}
#define SHOW(call) { __auto_type result = call; show(#call, (unsigned char *)&result, sizeof result); }
int main(void) {
  for (n = 0; n < 256; n++) table[n] = rand();
  for (n = 0; n < 20; n += 3) {
    for (int at = 0; at < 8; at++) {
      int x = rand() * 3u, y = rand() * 3u, count = rand() % 40;
      __builtin_memcpy((int *)&a + at, &x, 4), __builtin_memcpy((int *)&b + at, &y, 4), __builtin_memcpy((int *)&c + at, &count, 4);
      f[at] = x % 9 / 2.0f, g[at] = y % 9 / 2.0f, h[at] = count - 20.25f, d[at / 2] = x % 99 / 4.0, e[at / 2] = y % 99 / 4.0;
    }
    ${CALLS.map((call) => `SHOW(${call})`).join('\n')}
  }
}`;

test.for(['-O0', '-O2'])("AVX's intrinsics give what GCC's do at %s", { timeout: 60_000 }, (level, context) => {
  requireExtension(context, 'avx2');
  const source = scratchFile('intrinsics.c', SOURCE);
  const ir = join(scratchFolder(), 'intrinsics.ll');
  const flags = ['-march=x86-64-v3', '-fno-strict-aliasing'];
  mustRun([requireTool(context, 'clang'), '--target=x86_64-linux-gnu', ...flags, '-O1', '-S', '-emit-llvm', source, '-o', ir]);
  const expected = runProgram(context, [source], { linkFlags: flags }).split('\n');
  expect(expected.length).toBe(7 * CALLS.length + 1);
  expect(runProgram(context, [ir], { flags: [level] }).split('\n')).toEqual(expected);
});
