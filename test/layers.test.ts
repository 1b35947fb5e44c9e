import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, scratchDir, write } from "./support/scratch.ts";

test.each([
  ["kernel/a.ts", 'import type {\n  B,\n} from "../runtime/b.ts";', "may not import from runtime"],
  ["effects/proof/a.ts", 'await import("../agent/b.ts");', "may not import from effects/agent"],
  [
    "machines/change/a.ts",
    'export { b } from "../queue/b.ts";',
    "may not import from machines/queue",
  ],
  ["steps/a.ts", 'import "node:fs";', "is pure, and imports node:fs"],
  ["context/a.ts", "export const now = Date.now();", "is pure, and uses Date.now"],
  ["web/a.tsx", 'import { b } from "../app/b.ts";', "may not import from app"],
  ["stray/a.ts", "", "is on no floor"],
])("the floor check fails on %s with %j", (path, source, problem) => {
  const dir = scratchDir();
  write(join(dir, path), source);
  const { status, stdout } = spawnSync(
    process.execPath,
    [join(ROOT, "scripts/check-layers.js"), dir],
    { encoding: "utf8" },
  );
  expect([status, stdout.trim()]).toEqual([1, `${dir}/${path} ${problem}`]);
});
