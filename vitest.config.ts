import { defineConfig } from 'vitest/config';

export default defineConfig(({ mode }) => ({
  test: {
    // `npm run test:browser` runs the journeys, which need Chromium.
    include: [mode === 'browser' ? 'test/browser/*.journey.ts' : 'test/**/*.test.ts'],
    globalSetup: ['test/support/fetch-model.ts', 'test/support/github-schemas.ts'],
    setupFiles: ['test/support/setup.ts'],
    testTimeout: 300_000,
    hookTimeout: 300_000,
    maxWorkers: '100%',
  },
}));
