import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Blobs } from "../../src/adapters/files/blobs.ts";
import { Secrets } from "../../src/adapters/files/secrets.ts";
import { buildHandler } from "../../src/features/generate/handlers/build.ts";
import { readManifest } from "../../src/features/generate/manifest.ts";
import { freezePrompts } from "../../src/features/generate/prompts.ts";
import { ROOT, scratchDir, write } from "../support/scratch.ts";

const worldIn = (dir) => ({
  env: { PATH: process.env.PATH, HOME: dir },
  blobs: new Blobs(join(dir, "blobs")),
  promptsDir: join(ROOT, "prompts"),
  secrets: new Secrets({}),
  redact: (text) => text,
});

/** Builds a commit whose one file, `rule`, says "bad". */
async function build(steps) {
  const dir = scratchDir();
  const world = worldIn(dir);
  const root = join(dir, "repository");
  write(join(root, "rule"), "bad\n");
  const script =
    "git init -q && git add . && git -c user.name=T -c user.email=t@example.invalid commit -qm Start && git rev-parse HEAD";
  const commit = String(execFileSync("sh", ["-c", script], { cwd: root, env: world.env })).trim();
  const type = readManifest("toy", JSON.stringify({ build: steps }));
  const spec = {
    type: await world.blobs.put(JSON.stringify(type)),
    workspace: {
      repo: { root, gitDir: join(root, ".git") },
      worktree: join(dir, "worktree"),
      snapshot: { commit },
    },
    rendered: commit,
    sandbox: null,
    installTimeoutMs: 60_000,
    checkTimeoutMs: 60_000,
  };
  const notes = [];
  const context = {
    run: `build-test-${process.pid}`,
    signal: new AbortController().signal,
    say() {},
    note: async ({ code }) => notes.push(code),
    redact: world.redact,
  };
  return { ...(await buildHandler(world).perform(spec, context)), notes };
}

test("an install's edits are undone, and a step that passes by editing the project has failed", async () => {
  const { passed, failure, notes } = await build([
    { name: "get", run: "echo good > rule", installs: ["deps.txt"] },
    { name: "read", run: "chmod +x rule && grep bad rule" },
    { name: "fix", run: "echo good > rule && grep good rule" },
  ]);
  expect([passed, notes]).toEqual([["get", "read"], ["build_edits_undone"]]);
  expect(failure.errors).toMatchObject([
    { step: "fix", message: expect.stringContaining("after changing rule") },
  ]);
});

test("a model is never told that its edits remain, even by a repository's own prompts", async () => {
  const dir = scratchDir();
  const world = worldIn(dir);
  write(join(dir, ".drover/prompts/retry.md"), "Your edits remain.");
  write(join(dir, ".drover/prompts/generate-handover.md"), "Start over.");
  const { retry, resumption, handover } = await freezePrompts(world, dir);
  expect(await Promise.all([retry, resumption, handover].map((it) => world.blobs.get(it)))).toEqual(
    [
      expect.stringMatching(/\{\{cause\}\}.*took nothing/s),
      expect.stringContaining("took nothing"),
      "Start over.",
    ],
  );
});
