import { join } from "node:path";
import { expect, test } from "vitest";
import { Secrets } from "../../src/adapters/files/secrets.ts";
import { freezeTemplates } from "../../src/app/templates.ts";
import { changesIn } from "../../src/features/goal/cli/editor.ts";
import { loadLoop } from "../../src/features/loop/load.ts";
import { load } from "../../src/features/workflow/load.ts";
import { ROOT, scratch, scratchDir, write } from "../support/scratch.ts";

test.for([
  "```yaml\nchanges:\n  - { key: a, request: Add a }\n```\n",
  "changes:\r  - key:\u00A0a\r    request: Add\u00A0a # for now\r",
])("a pasted plan is read as a clean one: %j", (text) => {
  expect(changesIn(text, "a.yaml")).toEqual([{ key: "a", request: "Add a" }]);
});

test("an issue's number is not dropped as a comment, from a plan or from a loop", async () => {
  expect(() => changesIn("- key: a\n  request: Fix #12 today\n", "a.yaml")).toThrow(
    /a.yaml:2: YAML takes "#12 today" for a comment/,
  );
  expect(changesIn('- request: "Fix #12" #13\n', "a.yaml")).toEqual([{ request: "Fix #12" }]);
  const cwd = scratchDir();
  write(join(cwd, "a.yaml"), "rows: { a: make }\ngoal: Close #12\n");
  expect((await loadLoop({ cwd, env: {} }, "a.yaml")).diagnostics).toMatchObject([
    { line: 2, severity: "error", message: 'YAML takes "#12" for a comment.' },
  ]);
});

test.for([
  "# Keys\rPASS=v4lue-0815\rNAME=a\r",
  "NAME=a\n   \nPASS=v4lue-0815\n",
  "set -a\nPASS=v4lue-0815\n",
  "NAME=a\n\t# The database\nexport  PASS = 'v4lue-0815'\n",
  "NAME: a\nPASS: v4lue-0815\n",
])("a secret is learnt from the env file %j", (text) => {
  const secrets = new Secrets({});
  secrets.learnFile(text);
  expect(secrets.find("It is v4lue-0815.", false)).toMatchObject([{ value: "v4lue-0815" }]);
});

test.for([
  ["resolve.MD", "Resolve.", "replaces no prompt"],
  ["resolve.md.txt", "Resolve.", "replaces no prompt"],
  ["resolve.md", "{{#has_check}}Run {{check}}.", "has {{#has_check}}, which"],
  ["resolve.md", "{{# has_check }}Run it.{{/ has_check }}", "has {{# has_check }}, which"],
])("the prompt %s, with %j, is refused and not passed over", async ([name, text, message]) => {
  const root = scratchDir();
  write(join(root, ".drover/prompts", name), text);
  const world = { env: {}, promptsDir: join(ROOT, "prompts"), blobs: { put: () => "" } };
  await expect(freezeTemplates(world, root)).rejects.toThrow(message);
});

test("a no-break space in a template's braces is named as the cause", async () => {
  const cwd = scratchDir();
  const nodes = 's [shape=Mdiamond] e [shape=Msquare] a [prompt="Do {{\u00A0goal }}"]';
  write(join(cwd, "a.dot"), `digraph { goal="A" ${nodes} s -> a -> e }`);
  const { diagnostics } = await load({ cwd, env: process.env }, "a.dot", {});
  expect(diagnostics).toMatchObject([{ fix: expect.stringContaining("only looks like one") }]);
});

test("a request on stdin has the same words, whatever ends its lines", async () => {
  const s = scratch();
  const stdin = Buffer.from("\uFEFFAdd a\r\rIt says:\r\nhello\r\n", "utf16le");
  await s.start(["do", "-", "--quick"], { stdin }).done;
  expect(s.calls("apply")[0].prompt).toContain("Add a\n\nIt says:\nhello");
});
