#ifdef __aarch64__
#include <arm_acle.h>
#include <arm_neon.h>
#endif
#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define SHOW(value) printf(#value " %llx\n", (unsigned long long)(value))
#define NOINLINE __attribute__((noinline))

#ifdef __clang__
#define FETCH_MAX(p, v) __atomic_fetch_max(p, v, __ATOMIC_SEQ_CST)
#define FETCH_MIN(p, v) __atomic_fetch_min(p, v, __ATOMIC_RELAXED)
#else
#define FETCH_MAX(p, v) ({ __auto_type old = *(p); *(p) = old > (v) ? old : (v); old; })
#define FETCH_MIN(p, v) ({ __auto_type old = *(p); *(p) = old < (v) ? old : (v); old; })
#endif

#define ATOMICS(type)                                                                            \
  NOINLINE void update_##type(type *cell, type a, type b) {                                      \
    __atomic_store_n(cell, a, __ATOMIC_RELEASE);                                                 \
    SHOW(__atomic_fetch_add(cell, b, __ATOMIC_RELAXED));                                         \
    SHOW(__atomic_fetch_sub(cell, a, __ATOMIC_ACQUIRE));                                         \
    SHOW(__atomic_fetch_or(cell, 0x24, __ATOMIC_RELEASE));                                       \
    SHOW(__atomic_fetch_and(cell, a, __ATOMIC_ACQ_REL));                                         \
    SHOW(__atomic_fetch_xor(cell, b, __ATOMIC_SEQ_CST));                                         \
    SHOW(__atomic_fetch_nand(cell, a, __ATOMIC_SEQ_CST));                                        \
    SHOW(__atomic_exchange_n(cell, a, __ATOMIC_SEQ_CST));                                        \
    SHOW(FETCH_MAX(cell, b));                                                                    \
    SHOW(FETCH_MIN(cell, a));                                                                    \
    SHOW(FETCH_MIN(cell, b));                                                                    \
    type expected = 1;                                                                           \
    SHOW(__atomic_compare_exchange_n(cell, &expected, 7, 0, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)); \
    SHOW(__atomic_compare_exchange_n(cell, &expected, a, 0, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE)); \
    __atomic_thread_fence(__ATOMIC_SEQ_CST);                                                     \
    __atomic_signal_fence(__ATOMIC_SEQ_CST);                                                     \
    SHOW(__atomic_load_n(cell, __ATOMIC_ACQUIRE));                                               \
  }
ATOMICS(int8_t) ATOMICS(uint8_t) ATOMICS(int16_t) ATOMICS(int32_t) ATOMICS(uint32_t) ATOMICS(int64_t)

__thread long counters[2000] = {5};
static __thread int own = 3;
static long shared;

static void *work(void *start) {
  counters[1999] += (long)start + own++;
  for (int i = 0; i < 20000; i++) __atomic_fetch_add(&shared, 1, __ATOMIC_RELAXED);
  return (void *)(counters[0] + counters[1999] + own);
}

NOINLINE void fill(char *bytes, size_t count, int value) { memset(bytes, value, count); }

NOINLINE long huge_frame(long a, long b, long c, long d, long e, long f, long g, long h, long on_stack) {
  _Alignas(256) char aligned[5000];
  char large[300000];
  fill(aligned, sizeof aligned, a);
  fill(large, sizeof large, b);
  char varying[on_stack];
  fill(varying, on_stack, c);
  return aligned[4999] + large[299999] + large[4097] + varying[on_stack - 1] + (uintptr_t)aligned % 256 + d + e + f + g + h;
}

NOINLINE double sum(int count, ...) {
  va_list list;
  va_start(list, count);
  double total = 0;
  while (count--) {
    total += va_arg(list, int);
    total *= va_arg(list, double);
  }
  va_end(list);
  return total;
}

NOINLINE void *caller(void) { return __builtin_return_address(0); }

NOINLINE void intrinsics(const uint8_t *bytes) {
#ifdef __aarch64__
  uint8x16_t a = vld1q_u8(bytes), b = vld1q_u8(bytes + 16);
  int16x8_t words = vreinterpretq_s16_u8(a);
  uint8x16_t results[] = {
      vabdq_u8(a, b), vrhaddq_u8(a, b), vpaddq_u8(a, b), vqtbl1q_u8(a, vshrq_n_u8(b, 3)), vqtbx1q_u8(b, a, vshrq_n_u8(b, 3)),
      vreinterpretq_u8_u16(vmull_u8(vget_low_u8(a), vget_high_u8(b))), vreinterpretq_u8_u16(vpaddlq_u8(a)),
      vcombine_u8(vqmovun_s16(words), vqmovn_u16(vreinterpretq_u16_u8(b))), vreinterpretq_u8_s16(vqrdmulhq_s16(words, words)),
      vreinterpretq_u8_s32(vcvtnq_s32_f32(vmulq_n_f32(vcvtq_f32_s32(vmovl_s16(vget_low_s16(words))), 0.3f))),
  };
  for (unsigned i = 0; i < sizeof results / sizeof *results; i++) {
    uint64x2_t halves = vreinterpretq_u64_u8(results[i]);
    printf("%lx %lx\n", vgetq_lane_u64(halves, 0), vgetq_lane_u64(halves, 1));
  }
  SHOW(__crc32cd(__crc32b(1, bytes[0]), bytes[1] * 0x123456789));
#endif
  __builtin_prefetch(bytes, 1, 2);
}

int main(void) {
  int64_t cell;
  update_int8_t((int8_t *)&cell, -100, 77);
  update_uint8_t((uint8_t *)&cell, 200, 77);
  update_int16_t((int16_t *)&cell, 1000, -3000);
  update_int32_t((int32_t *)&cell, -5, 1 << 30);
  update_uint32_t((uint32_t *)&cell, -5, 9);
  update_int64_t(&cell, -1LL << 40, 1LL << 50);

  pthread_t thread;
  void *result;
  pthread_create(&thread, 0, work, (void *)100);
  SHOW(work((void *)20));
  pthread_join(thread, &result);
  SHOW(result);
  SHOW(shared);

  SHOW(huge_frame(1, 2, 3, 4, 5, 6, 7, 8, 9000));
  SHOW(sum(9, 1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 5.5, 6, 6.5, 7, 7.5, 8, 8.5, 9, 9.5));
  SHOW((char *)caller() > (char *)main);
  uint8_t bytes[32];
  for (int i = 0; i < 32; i++) bytes[i] = i * i * 37 + 11;
  intrinsics(bytes);
}
