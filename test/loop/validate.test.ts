import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { loadLoop } from "../../src/features/loop/load.ts";
import { ROOT, scratchDir, write } from "../support/scratch.ts";

const NODE = {
  prompt: "Watch",
  model: "cheap",
  activation: { every: "1m" },
  reads: ["ledger"],
  writes: [],
  authority: "advise",
  stop: "closed",
};

function load(more, edit = (text) => text) {
  const cwd = scratchDir();
  write(
    join(cwd, "a.yaml"),
    edit(
      stringify(
        { goal: "Go", rows: { tests: "npm test" }, ...more },
        { aliasDuplicateObjects: false },
      ),
    ),
  );
  return loadLoop({ cwd, env: { PATH: process.env.PATH } }, "a.yaml");
}

test.for([
  ["error two_writers", { nodes: { a: { ...NODE, writes: ["ledger"] } } }],
  ["error two_writers", { nodes: { a: { ...NODE, writes: ["owner"] } } }],
  [
    "error two_writers",
    {
      edges: { e: "state" },
      nodes: { scout: { writes: ["findings", "e"] }, a: { ...NODE, reads: ["e"], writes: ["e"] } },
    },
  ],
  ["error undeclared_edge", { nodes: { a: { ...NODE, reads: ["gates"] } } }],
  ["error no_stop_condition", { nodes: { a: { ...NODE, stop: undefined } } }],
  ["error no_stop_condition", { nodes: { executor: { stop: null } } }],
  ["error node_incomplete", { nodes: { a: { stop: "closed" } } }],
  ["error role_changed", { nodes: { executor: { authority: ["implement", "accept"] } } }],
  ["error role_changed", { nodes: { executor: "off" } }],
  ["error unknown_row", { milestones: { M1: ["test"] } }],
  ["error unknown_key", { milestone: {} }],
  ["error invalid_value", { rows: {} }],
  ["error invalid_value", { red_lines: [{ rule: "Frozen", paths: "api/*.{js,ts}" }] }],
  ["error invalid_value", { owner_only: { schema: { paths: "db\\migrations" } } }],
  ["error file_missing", { ambient: ["ops.md"] }],
  [
    "warning node_collapses,warning authority_unusable",
    { nodes: { auditor: { ...NODE, authority: "accept" } } },
  ],
  ["warning node_collapses", { nodes: { a: NODE, b: NODE } }],
  ["warning edge_unused", { edges: { e: "state" } }],
  [
    "warning edge_collapses",
    {
      edges: { gates: "signal" },
      nodes: {
        supervisor: { writes: ["directives", "gates"] },
        executor: { reads: ["ledger", "directives", "findings", "owner", "gates"] },
      },
    },
  ],
])("%s: %j", async ([expected, more]) => {
  const { definition, diagnostics } = await load(more);
  expect(diagnostics.map(({ severity, rule }) => `${severity} ${rule}`).join()).toBe(expected);
  expect(definition === null).toBe(expected.startsWith("error"));
});

test("a problem has its place in a file that Windows saved", async () => {
  const { diagnostics } = await load(
    { limits: { round: 3 } },
    (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`,
  );
  expect(diagnostics).toMatchObject([{ line: 5, column: 3, fix: 'Did you mean "rounds"?' }]);
});

test.for(readdirSync(join(ROOT, "examples")).filter((name) => name.endsWith(".loop.yaml")))(
  "the example %s is clean",
  async (name) => {
    const loaded = await loadLoop(
      { cwd: join(ROOT, "examples"), env: { PATH: process.env.PATH } },
      name,
    );
    expect(loaded).toEqual({ definition: expect.any(Object), diagnostics: [], requests: [] });
  },
);
