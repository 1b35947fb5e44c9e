import { existsSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { launch } from "../../src/adapters/process/launcher.ts";
import { processesWith } from "../support/invariants.ts";
import { scratchDir, until } from "../support/scratch.ts";

const env = { PATH: process.env.PATH };
const run = (argv, more) => launch({ argv, cwd: "/", env, timeoutMs: 60_000, ...more });

test("arguments, variables and the folder reach a program as they were given, and its output comes back whole", async () => {
  const cwd = scratchDir();
  const hostile = fc.constantFrom(..."'\"\\$`;&|<>()*?~#!= \n\t-aé€😀\x01\x7f\x81".split(/(?:)/u));
  const word = fc.string({ unit: hostile, maxLength: 12 });
  const script = 'printf "%s\\0" "$PWD" "$GIT_X" "$@"; printf %s "$1" >&2; exit 3';
  const property = fc.asyncProperty(
    word,
    fc.array(word, { minLength: 1 }),
    async (GIT_X, words) => {
      const ended = await run(["sh", "-c", script, "sh", ...words], {
        cwd,
        env: { ...env, GIT_X },
      });
      const stdout = [cwd, GIT_X, ...words, ""].join("\0");
      expect(ended).toEqual({ code: 3, stdout, stderr: words[0] });
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 100 });
  expect((await run(["sh", "-c", 'printf %s "$GIT_X"; cat'])).stdout).toBe("");
  const large = await Promise.all(
    [1, 2].map((n) => run(["sh", "-c", `yes é${n} | head -n 200000`])),
  );
  expect(large.map(({ stdout }) => stdout)).toEqual([1, 2].map((n) => `é${n}\n`.repeat(200_000)));
});

test("a missing program or folder, and a signal, are told apart from an exit code", async () => {
  const ends = [
    run(["no-such-program"]),
    run(["true"], { cwd: "/no/such" }),
    run(["sh", "-c", "kill -INT $$"]),
    run(["sh", "-c", "exit 128"]),
  ];
  expect(await Promise.all(ends)).toEqual([
    "unstarted",
    "unstarted",
    "killed",
    { code: 128, stdout: "", stderr: "" },
  ]);
});

test("an abort ends the program", async () => {
  const dir = scratchDir();
  const controller = new AbortController();
  const ended = run(["sh", "-c", "touch begun; sleep 600"], {
    cwd: dir,
    env: { ...env, SCRATCH: dir },
    signal: controller.signal,
  });
  await until(() => existsSync(join(dir, "begun")));
  controller.abort();
  expect(await ended).toBe("killed");
  await until(() => processesWith(`SCRATCH=${dir}`).length === 0);
});
