// Lanes take different paths, leave loops at different times, call, recurse and index private memory.
__attribute__((noinline)) static uint collatz(uint n, uint depth) {
  uint seen[5] = {n, n + 1, n + 2, n + 3, n + 4};
  if (n == 1 || depth == 0) return depth;
  return collatz(n & 1 ? 3 * n + 1 : n / 2, depth - 1) * 3 + seen[n % 5];
}

kernel void paths(global uint *out, uint n) {
  uint id = get_global_id(0), sum = 0, last = 0;
  for (uint round = 0; round < n; round++) {
    uint step = n;
    for (; step < 40; step += round + 1) {
      if ((step * step + id) % 7 == 0) break;
      if (step & 4) continue;
      sum += step ^ id;
    }
    last = last * 5 + step;
    switch ((id + round) % 4) {
      case 0: sum += collatz(id + 1, n); break;
      case 1: sum ^= n / (round + 1);
      case 2: sum *= 3; break;
      default: if (sum % 5 == 0) goto done;
    }
  }
done:
  out[id] = sum + last;
}
