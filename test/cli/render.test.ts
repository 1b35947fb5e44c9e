import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packageFile } from "../../src/adapters/files/package-file.ts";
import { closing } from "../../src/cli/commands/demo.ts";
import { listing } from "../../src/cli/render/listing.ts";
import { verdict } from "../../src/cli/render/run.ts";
import { Style, width } from "../../src/cli/render/style.ts";
import { scratch } from "../support/scratch.ts";

const PIPE = new Style({}, {});

test.for([60, 80, 120])("ls fits a terminal of %i columns, and gives each title", (columns) => {
  const run = {
    ...{ id: "m7xkhwhp", status: "waiting", reason: { code: "rework_exhausted" } },
    ...{ usage: { costUsd: null }, updatedAt: new Date().toISOString(), repo: "/shop" },
    title: "let the list be sorted by date ".repeat(5),
  };
  for (const runs of [[run], [run, { ...run, repo: "/site" }]]) {
    const lines = listing(new Style({ isTTY: true, columns }, {}), [], runs);
    expect(lines.filter((line) => width(line) > columns)).toEqual([]);
    expect(lines.filter((line) => line.includes("let the list"))).toHaveLength(runs.length);
  }
});

test.for([
  ["Cancelled by you.", "Cancelled by you."],
  ["You rejected it.", "Cancelled. You rejected it."],
])("a run that ended with %j gives its status once", ([message, said]) => {
  const run = { id: "a", status: "cancelled", reason: { code: "cancelled", message } };
  const whole = { ...run, questions: [], actions: [], usage: { turns: 0 } };
  expect(verdict(PIPE, whole, { view: {}, here: true })[0]).toBe(said);
});

test.for([
  ["bin", false],
  ["node_modules/.bin", true],
])("with drover in %s, the demo says to install it: %s", ([folder, says]) => {
  const PATH = join(scratch({ files: null }).dir, folder);
  mkdirSync(PATH, { recursive: true });
  symlinkSync(packageFile("bin", "drover.js"), join(PATH, "drover"));
  expect(closing(PIPE, { PATH }, "a").join().includes("npm install")).toBe(says);
});
