import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/scratch.ts";

const SAFEGUARDS = {
  "the look-up of an inherited effect": ['past !== "none" && handler.recover', "false"],
  "the check of an owner's epoch": ["AND epoch = ? AND seq = ?", "AND ? IS NOT NULL AND seq = ?"],
};

test.for(Object.keys(SAFEGUARDS))("the tests notice the loss of %s", (name) => {
  const vitest = join(ROOT, "node_modules/vitest/vitest.mjs");
  const flags = ["--config", "test/support/sabotage.config.js", "--reporter=json", "--bail=1"];
  const env = { PATH: process.env.PATH, SABOTAGE: JSON.stringify(SAFEGUARDS[name]) };
  const { stdout } = spawnSync(process.execPath, [vitest, "run", ...flags], { cwd: ROOT, env });
  // Some must pass, or the change may only have broken the source.
  const { numFailedTests, numPassedTests } = JSON.parse(stdout);
  expect([numFailedTests > 0, numPassedTests > 0]).toEqual([true, true]);
});
