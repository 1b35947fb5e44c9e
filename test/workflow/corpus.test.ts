import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openApp } from "../../src/app/open.ts";
import { KINDS } from "../../src/features/all.ts";
import { load } from "../../src/features/workflow/load.ts";
import { startWorkflow } from "../../src/features/workflow/start.ts";
import { scratchDir } from "../support/scratch.ts";

const corpus = join(process.env.DROVER_CORPUS ?? "", "workflows");

/** The rule that answers to each reason in the index. */
const REASONS = [
  [/no start node/, "start_node"],
  [/no exit node/, "terminal_node"],
  [/edge into start/, "start_no_incoming"],
  [/edge out of exit|exit has an outgoing/, "exit_no_outgoing"],
  [/no path to exit/, "exit_reachable"],
  [/template that does not exist/, "template_include"],
];

test("public workflows load and dry-run to an end, or are refused for their stated reason", async (context) => {
  if (!process.env.DROVER_CORPUS) context.skip("needs DROVER_CORPUS");
  const dir = scratchDir();
  const app = openApp({
    kinds: KINDS,
    cwd: dir,
    env: { PATH: process.env.PATH, HOME: dir, DROVER_HOME: dir },
  });
  const rows = readFileSync(join(corpus, "INDEX.tsv"), "utf8").trim().split("\n").slice(1);
  const wrong = [];
  for (const [path, , expected, , why] of rows.map((row) => row.split("\t"))) {
    const loaded = await load(app, join(corpus, path), {});
    const errors = loaded.diagnostics.filter(({ severity }) => severity === "error");
    if (expected === "refuse") {
      const rules = REASONS.filter(([reason]) => reason.test(why)).map(([, rule]) => rule);
      expect(
        errors.map(({ rule }) => rule),
        path,
      ).toEqual(expect.arrayContaining(rules));
      expect(loaded.graph, path).toBeNull();
    } else if (loaded.graph) {
      const id = await startWorkflow(app, loaded, { dryRun: true });
      await app.engine.drive(id);
      const { status, reason } = (await app.engine.view(id)).summary;
      if (status !== "succeeded" && (expected === "load" || status !== "failed"))
        wrong.push(`${path}: ${reason?.message}`);
    } else if (expected === "load") {
      // A graph whose included file is not in the corpus cannot load, whatever its label.
      const lacksFile = ({ rule, fix }) =>
        rule === "template_include" && !existsSync(/or (.*)\.$/.exec(fix)[1]);
      wrong.push(
        ...errors.filter((it) => !lacksFile(it)).map(({ message }) => `${path}: ${message}`),
      );
    }
  }
  app.engine.close();
  expect([rows.length > 0, wrong]).toEqual([true, []]);
});
