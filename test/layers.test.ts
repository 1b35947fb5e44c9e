import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, scratchDir, write } from "./support/scratch.ts";

test("the check of the layers names each way of breaking them", () => {
  const cases = [
    [
      "kernel/a.ts",
      'import type {\n  B,\n} from "../runtime/b.ts";',
      "may not import runtime/b.ts",
    ],
    [
      "adapters/git/a.ts",
      'await import("../../features/loop/b.ts");',
      "may not import features/loop/b.ts",
    ],
    [
      "features/change/machine/a.ts",
      'export { b } from "../b.ts";',
      "may not import features/change/b.ts",
    ],
    [
      "features/change/a.ts",
      'import { b } from "../queue/b.ts";',
      "may not import features/queue/b.ts",
    ],
    ["features/loop/a.ts", 'import { b } from "../../cli/b.ts";', "may not import cli/b.ts"],
    ["steps/a.ts", 'import "node:fs";', "is pure, and imports node:fs"],
    ["steps/b.ts", "export const now = Date.now();", "is pure, and uses Date.now"],
    ["web/a.tsx", 'import { b } from "../app/b.ts";', "may not import app/b.ts"],
    ["stray/a.ts", "", "is in no layer"],
    [
      "app/a.ts",
      'if (record.kind === "loop") go();',
      'must leave to features/loop: `record.kind === "loop"`',
    ],
    [
      "cli/a.ts",
      "const it = state as WithSteps<ChangeState>;",
      "must leave to features/change: `as WithSteps<ChangeState`",
    ],
    ["app/c.ts", 'import type { D } from "./d.ts";', "is in a cycle: app/d.ts > app/c.ts"],
  ];
  const dir = scratchDir();
  for (const [path, source] of cases) write(join(dir, path), source);
  write(join(dir, "app/d.ts"), 'await import("./c.ts");');
  const script = join(ROOT, "scripts/check-layers.js");
  const { status, stdout } = spawnSync(process.execPath, [script, dir], { encoding: "utf8" });
  expect([status, stdout.trim().split("\n").sort()]).toEqual([
    1,
    cases.map(([path, , problem]) => `${dir}/${path} ${problem}`).sort(),
  ]);
});
