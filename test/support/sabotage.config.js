import { defineConfig } from "vitest/config";

// Runs the kernel's tests on source in which one piece of text, named by SABOTAGE, is replaced.
const [sound, broken] = JSON.parse(process.env.SABOTAGE ?? "[]");

export default defineConfig({
  plugins: [{ name: "sabotage", enforce: "pre", transform: (code) => code.replace(sound, broken) }],
  test: { include: ["test/kernel/host.test.ts"] },
});
