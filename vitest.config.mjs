export default {
  test: {
    include: ['tests/**/*.test.ts'],
    testTimeout: 120_000,
    // Test files share no state, so each worker loads the compiler's modules once.
    isolate: false,
  },
};
