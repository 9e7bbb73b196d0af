/** Fails the run if a test was skipped, whatever the reason. */
const forbidSkips = {
  onTestCaseResult(test) {
    if (test.result().state !== 'skipped') return;
    console.error(`TINSEL_NO_SKIP forbids skipping '${test.fullName}'`);
    process.exitCode = 1;
  },
};

export default {
  test: {
    include: ['tests/**/*.test.ts'],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Test files share no state, so each worker loads the compiler's modules once.
    isolate: false,
    reporters: ['default', ...(process.env.TINSEL_NO_SKIP ? [forbidSkips] : [])],
  },
};
