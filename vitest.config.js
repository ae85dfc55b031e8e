import { defineConfig } from 'vitest/config';

// Timeouts only end a hung test, so they allow for a busy machine. A long fuzz run has none.
const timeout = process.env.FUZZ_RUNS ? 0 : 120_000;

// These run the bundle or a test program under Node, so they say nothing about the standalone executable.
const needingNode = ['test/e2e/install.test.ts', 'test/e2e/terminal.test.ts'];

export default defineConfig({
  test: {
    testTimeout: timeout,
    hookTimeout: timeout,
    setupFiles: 'test/support/fuzz-pause.ts',
    expect: { poll: { timeout: 30_000, interval: 20 } },
    projects: [
      { extends: true, test: { name: 'unit', include: ['test/**/*.test.{ts,tsx}'], exclude: ['test/e2e/**'] } },
      {
        extends: true,
        test: {
          name: 'e2e',
          include: ['test/e2e/**/*.test.ts'],
          exclude: process.env.KLOUPE_EXECUTABLE ? needingNode : [],
          globalSetup: 'test/support/build.ts',
          setupFiles: 'test/support/close-sessions.ts',
        },
      },
    ],
  },
});
