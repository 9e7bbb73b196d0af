#include <immintrin.h>
#include <stdio.h>

volatile __m128i a = {0x80ff7f0112345678, 0x0123fedc8000ffff}, b = {0x00ff80017fff0003, 0xf0e1d2c3b4a59687}, c = {0x9e3779b97f4a7c15, -77};

#define SHOW(call) do { __auto_type r = call; printf("%s", #call); for (int at = 0; at < sizeof r / 8; at++) printf(" %llx", r[at]); puts(""); } while (0)

int main(void) {
  SHOW(_mm_aesenc_si128(a, b)); SHOW(_mm_aesenclast_si128(a, b)); SHOW(_mm_aesdec_si128(a, b)); SHOW(_mm_aesdeclast_si128(a, b));
  SHOW(_mm_aesimc_si128(a)); SHOW(_mm_aeskeygenassist_si128(b, 0x8d));
  SHOW(_mm_clmulepi64_si128(a, b, 0x01)); SHOW(_mm_clmulepi64_si128(a, b, 0x10)); SHOW(_mm_clmulepi64_si128(a, a, 0x11));
  SHOW(_mm_sha1rnds4_epu32(a, b, 2)); SHOW(_mm_sha1nexte_epu32(a, b)); SHOW(_mm_sha1msg1_epu32(a, b)); SHOW(_mm_sha1msg2_epu32(a, b));
  SHOW(_mm_sha256rnds2_epu32(a, b, c)); SHOW(_mm_sha256msg1_epu32(a, b)); SHOW(_mm_sha256msg2_epu32(a, b));
  __m128i state = a, other = b;
  for (int round = 0; round < 5; round++) other = _mm_sha256rnds2_epu32(other, state = _mm_sha256rnds2_epu32(state, other, state), other);
  SHOW(state ^ other);
#ifdef __VAES__
  SHOW(_mm256_aesenc_epi128(_mm256_set_m128i(a, b), _mm256_set_m128i(c, a)));
  SHOW(_mm256_clmulepi64_epi128(_mm256_set_m128i(a, b), _mm256_set_m128i(c, a), 0x10));
#endif
}
