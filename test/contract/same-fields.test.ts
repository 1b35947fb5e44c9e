import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, scratchDir, write } from "../support/scratch.ts";

test("the type checker names each field that only a view or only its schema has", () => {
  const cases = [
    ['{ a: "x" | null; b: { c: 1 }[] }', "{ a: string | null; b: { c: number }[] }", null],
    ["{ a: { free: 1 } }", "{ a: Record<string, unknown> }", null],
    ["{ a: 1; more: 1 }", "{ a: number }", ".more"],
    ["{ a: 1 }", "{ a: number; maybe?: string }", ".maybe"],
    ["{ a: { b: 1; deep?: 1 }[] | null }", "{ a: { b: number }[] | null }", ".a[].deep"],
    ["{ a: 1 } | { a: 2; one: 1 }", "{ a: number }", ".one"],
    ["Record<string, { b: 1; each: 1 }>", "Record<string, { b: number }>", ".*.each"],
  ];
  const dir = scratchDir();
  const options = { strict: true, noEmit: true, allowImportingTsExtensions: true, types: [] };
  write(join(dir, "tsconfig.json"), JSON.stringify({ compilerOptions: options }));
  write(
    join(dir, "cases.ts"),
    [
      `import type { SameFields } from "${join(ROOT, "src/operations/same-fields.ts")}";`,
      ...cases.map(([view, json], at) => `const case${at}: SameFields<${view}, ${json}> = {};`),
    ].join("\n"),
  );
  const tsc = join(ROOT, "node_modules/typescript/bin/tsc");
  const { stdout } = spawnSync(process.execPath, [tsc, "-p", dir], { encoding: "utf8" });
  const errors = stdout.split("\n").filter((line) => line.includes("error"));
  expect(errors.map((line) => /Schema: "(.*)"/.exec(line)?.[1] ?? line)).toEqual(
    cases.flatMap(([, , path]) => path ?? []),
  );
});
