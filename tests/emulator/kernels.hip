// HIP kernels that need none of HIP's headers. Each has one group of 64 or more threads.
#define KERNEL extern "C" __attribute__((global)) void
#define DEVICE static __attribute__((device))
template <class T, int count> using Vector = T __attribute__((ext_vector_type(count)));

DEVICE int thread() { return __builtin_amdgcn_workitem_id_x(); }
DEVICE int lane() { return __builtin_amdgcn_mbcnt_hi(-1, __builtin_amdgcn_mbcnt_lo(-1, 0)); }
DEVICE int shuffle(int value, int from) { return __builtin_amdgcn_ds_bpermute(4 * from, value); }

DEVICE void synchronize() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// Sums each wave by butterflies, the group through shared memory, and the grid by an atomic.
KERNEL sum(const int *in, int *out) {
  extern __attribute__((shared)) int partial[];
  int value = in[__builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() + thread()];
  for (int distance = 32; distance > 0; distance /= 2) value += shuffle(value, lane() ^ distance);
  if (lane() == 0) partial[thread() / 64] = value;
  synchronize();
  if (thread() < __builtin_amdgcn_workgroup_size_x() / 64) __atomic_fetch_add(out, partial[thread()], __ATOMIC_RELAXED);
}

// A running sum over the wave, with DPP.
KERNEL scan(const int *in, int *out) {
  int value = in[thread()];
  value += __builtin_amdgcn_update_dpp(0, value, 0x111, 0xf, 0xf, false);
  value += __builtin_amdgcn_update_dpp(0, value, 0x112, 0xf, 0xf, false);
  value += __builtin_amdgcn_update_dpp(0, value, 0x114, 0xf, 0xf, false);
  value += __builtin_amdgcn_update_dpp(0, value, 0x118, 0xf, 0xf, false);
  value += __builtin_amdgcn_update_dpp(0, value, 0x142, 0xa, 0xf, false);
  value += __builtin_amdgcn_update_dpp(0, value, 0x143, 0xc, 0xf, false);
  out[thread()] = value;
}

// Keeps the odd values, in order.
KERNEL compact(const int *in, int *out) {
  int value = in[thread()];
  unsigned long odd = __builtin_amdgcn_ballot_w64(value & 1);
  if (value & 1) out[__builtin_popcountl(odd & ((1ul << lane()) - 1))] = value;
}

// Multiplies `blocks` pairs of square matrices, which follow one another by rows. An instruction takes `items` values from a lane.
template <class Input, int size, int blocks, int items, class Multiply>
DEVICE void multiply(const float *a, const float *b, float *c, Multiply instruction) {
  constexpr int results = size * size * blocks / 64, depth = 64 / (size * blocks) * items;
  int line = thread() % size, block = thread() / size % blocks, first = thread() / (size * blocks) * items;
  Vector<float, results> sums = 0;
  for (int k = 0; k < size; k += depth) {
    Vector<Input, items> x, y;
    for (int i = 0; i < items; i++) {
      x[i] = a[(block * size + line) * size + k + first + i];
      y[i] = b[(block * size + k + first + i) * size + line];
    }
    sums = instruction(x, y, sums);
  }
  // A lane holds runs of four rows. Counting the rows of all blocks together, the runs go round the wave's lanes.
  for (int i = 0; i < results; i++) c[(i / 4 * (256 / size) + thread() / size * 4 + i % 4) * size + line] = sums[i];
}

#define MATRIX(size, depth, blocks, type, Input, items, take)                                          \
  KERNEL product_##size##_##blocks##_##type(const float *a, const float *b, float *c) {                \
    multiply<Input, size, blocks, items>(a, b, c, [](auto x, auto y, auto sums) {                      \
      return __builtin_amdgcn_mfma_f32_##size##x##size##x##depth##type(x take, y take, sums, 0, 0, 0); \
    });                                                                                                \
  }
MATRIX(32, 2, 1, f32, float, 1, [0])
MATRIX(16, 4, 1, f32, float, 1, [0])
MATRIX(32, 1, 2, f32, float, 1, [0])
MATRIX(16, 1, 4, f32, float, 1, [0])
MATRIX(4, 1, 16, f32, float, 1, [0])
MATRIX(32, 8, 1, f16, _Float16, 4, )
MATRIX(16, 16, 1, f16, _Float16, 4, )
MATRIX(32, 4, 2, f16, _Float16, 4, )
MATRIX(16, 4, 4, f16, _Float16, 4, )
MATRIX(4, 4, 16, f16, _Float16, 4, )
