#include <nmmintrin.h>
#include <stdio.h>

volatile __m128i a = {0x80ff7f0112345678, 0x0123fedc8000ffff}, b = {0x00ff80017fff0003, 0xf0e1d2c3b4a59687}, three = {3, 0};
volatile __m128 f = {1.5f, -2.5f, 1e10f, 0.25f}, g = {3.5f, -2.5f, -7.0f, 0.0f};
volatile __m128d d = {2.5, -1e9}, e = {-3.75, 0.5};
volatile int count = 5;

#define VECTOR(call) do { __m128i r = (__m128i)(call); printf("%s %llx %llx\n", #call, r[0], r[1]); } while (0)
#define SCALAR(call) printf("%s %llx\n", #call, (long long)(call))

int main(void) {
  VECTOR(_mm_packs_epi16(a, b)); VECTOR(_mm_packs_epi32(a, b)); VECTOR(_mm_packus_epi16(a, b)); VECTOR(_mm_packus_epi32(a, b));
  VECTOR(_mm_avg_epu8(a, b)); VECTOR(_mm_avg_epu16(a, b)); VECTOR(_mm_madd_epi16(a, b)); VECTOR(_mm_sad_epu8(a, b));
  VECTOR(_mm_mulhi_epi16(a, b)); VECTOR(_mm_mulhi_epu16(a, b)); VECTOR(_mm_mul_epu32(a, b)); VECTOR(_mm_mul_epi32(a, b));
  VECTOR(_mm_sll_epi16(a, three)); VECTOR(_mm_srl_epi64(a, three)); VECTOR(_mm_sra_epi32(a, b));
  VECTOR(_mm_slli_epi32(a, count)); VECTOR(_mm_srai_epi16(a, 300)); VECTOR(_mm_srli_epi64(a, 9)); VECTOR(_mm_srli_si128(a, 3));
  VECTOR(_mm_min_ps(f, g)); VECTOR(_mm_max_ss(f, g)); VECTOR(_mm_min_sd(d, e)); VECTOR(_mm_max_pd(d, e));
  VECTOR(_mm_cmplt_ss(f, g)); VECTOR(_mm_cmpge_sd(d, e)); VECTOR(_mm_cmpneq_ps(f, g)); VECTOR(_mm_sqrt_sd(e, d));
  VECTOR(_mm_rcp_ss(f)); VECTOR(_mm_rsqrt_ps(g)); VECTOR(_mm_add_ss(f, g)); VECTOR(_mm_cvtsd_ss(f, d));
  VECTOR(_mm_cvtps_epi32(f)); VECTOR(_mm_cvttps_epi32(f)); VECTOR(_mm_cvtpd_epi32(d)); VECTOR(_mm_cvttpd_epi32(e)); VECTOR(_mm_cvtpd_ps(d));
  SCALAR(_mm_cvtss_si32(f)); SCALAR(_mm_cvttsd_si64(e)); SCALAR(_mm_comilt_ss(f, g)); SCALAR(_mm_ucomige_sd(d, e));
  SCALAR(_mm_movemask_epi8(a)); SCALAR(_mm_movemask_ps(f)); SCALAR(_mm_movemask_pd(d)); SCALAR(_mm_getcsr() >> 6);
  VECTOR(_mm_hadd_ps(f, g)); VECTOR(_mm_addsub_pd(d, e)); VECTOR(_mm_shuffle_epi8(a, b)); VECTOR(_mm_alignr_epi8(a, b, 5));
  VECTOR(_mm_hsubs_epi16(a, b)); VECTOR(_mm_maddubs_epi16(a, b)); VECTOR(_mm_sign_epi8(a, b)); VECTOR(_mm_mulhrs_epi16(a, b));
  VECTOR(_mm_blendv_epi8(a, three, b)); VECTOR(_mm_blendv_ps(f, g, g)); VECTOR(_mm_dp_ps(f, g, 0xb3)); VECTOR(_mm_insert_ps(f, g, 0x98));
  VECTOR(_mm_floor_ps(f)); VECTOR(_mm_ceil_sd(d, e)); VECTOR(_mm_minpos_epu16(b)); VECTOR(_mm_mpsadbw_epu8(a, b, 5));
  SCALAR(_mm_testz_si128(a, b)); SCALAR(_mm_testc_si128(a, a)); SCALAR(_mm_testnzc_si128(a, b));
  SCALAR(_mm_crc32_u8(count, 7)); SCALAR(_mm_crc32_u64(count, -9));
  SCALAR(_mm_cmpistri(a, b, 0)); SCALAR(_mm_cmpestrz(a, 3, b, count, 8)); VECTOR(_mm_cmpestrm(a, count, b, 16, 0x44));

  __m128i memory = three;
  _mm_maskmoveu_si128(a, b, (char *)&memory);
  _mm_clflush(&memory);
  _mm_mfence(); _mm_lfence(); _mm_sfence(); _mm_pause();
  VECTOR(_mm_lddqu_si128(&memory));
}
