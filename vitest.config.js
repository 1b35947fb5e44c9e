import { defineConfig } from "vitest/config";

// Most tests wait on real processes, so the limits are generous and no test measures time.
// No test mocks a module, so files share a worker and load the source once.
const shared = { testTimeout: 120_000, hookTimeout: 300_000, isolate: false };

export default defineConfig({
  test: {
    maxWorkers: "150%",
    projects: [
      {
        test: {
          ...shared,
          name: "default",
          exclude: ["test/real/**", "test/field/**", "test/soak/**"],
          include: ["test/**/*.test.ts"],
        },
      },
      {
        test: {
          ...shared,
          name: "real",
          include: ["test/{real,field}/*.test.ts"],
          maxConcurrency: 2,
        },
      },
      { test: { ...shared, name: "soak", include: ["test/soak/*.test.ts"] } },
    ],
  },
});
