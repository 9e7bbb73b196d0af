// Functions for bench/mc.mjs to compile for a GPU: floating point, 64-bit arithmetic, memory and divergent loops.
typedef unsigned long long u64;

void multiply_tile(float *product, const float *left, const float *right, int stride) {
  for (int row = 0; row < 4; row++)
    for (int column = 0; column < 4; column++) {
      float sum = 0;
      for (int k = 0; k < 8; k++) sum += left[row * stride + k] * right[k * stride + column];
      product[row * stride + column] = sum;
    }
}

u64 power_modulo(u64 base, u64 exponent, u64 modulus) {
  u64 result = 1;
  for (; exponent; exponent >>= 1, base = base * base % modulus)
    if (exponent & 1) result = result * base % modulus;
  return result;
}

int escape_time(double real, double imaginary, int limit) {
  double x = 0, y = 0;
  int steps = 0;
  for (; steps < limit && __builtin_sqrt(x * x + y * y) < 2; steps++) {
    double next = x * x - y * y + real;
    y = 2 * x * y + imaginary / limit;
    x = next;
  }
  return steps;
}

void sort_by_insertion(short *items, int count) {
  for (int i = 1; i < count; i++) {
    short item = items[i];
    int at = i;
    for (; at > 0 && items[at - 1] > item; at--) items[at] = items[at - 1];
    items[at] = item;
  }
}
