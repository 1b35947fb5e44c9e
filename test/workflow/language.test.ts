import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compile } from "../../src/features/workflow/dot/compile.ts";
import { Report } from "../../src/features/workflow/dot/diagnostics.ts";
import { parseDot } from "../../src/features/workflow/dot/parse.ts";
import { fillScript, withValues } from "../../src/features/workflow/dot/script.ts";
import { load } from "../../src/features/workflow/load.ts";
import { compare, evaluate, parseCondition } from "../../src/steps/condition.ts";
import { flow, graphOf } from "../support/flow.ts";
import { ROOT, scratchDir, write } from "../support/scratch.ts";

function loaded(text, files = {}, flags = {}) {
  const dir = scratchDir();
  for (const [name, content] of Object.entries({ "a.dot": text, ...files }))
    write(join(dir, name), content);
  return load({ cwd: dir, env: { HOME: dir } }, join(dir, "a.dot"), flags);
}
const errors = ({ diagnostics }) =>
  diagnostics.filter(({ severity }) => severity === "error").map(({ rule }) => rule);

test("any text gives a graph or a diagnostic", () => {
  const words =
    'digraph a b start exit subgraph node { } [ ] = -> , ; " \\ /* // shape=component shape=hexagon shape=house prompt condition __proto__ \n'.split(
      " ",
    );
  const soup = fc.array(fc.constantFrom(...words), { maxLength: 40 }).map((it) => it.join(" "));
  const text = fc.oneof(fc.string({ unit: "binary" }), soup, soup.map(graphOf));
  const property = fc.property(text, (source) => {
    const report = new Report();
    const parsed = parseDot(source, "a.dot", report);
    expect(
      parsed
        ? compile(parsed, { extras: new Map(), runChoice: {} }, report).nodes
        : report.diagnostics[0],
    ).toBeTruthy();
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test("CRLF, a byte-order mark and UTF-16 load like a clean file", async () => {
  const text = graphOf('a [script="echo é\necho two"]\nstart -> a -> exit');
  const windows = `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  const { graph } = await loaded(text);
  for (const bytes of [
    windows,
    Buffer.from(windows, "utf16le"),
    Buffer.from(windows, "utf16le").swap16(),
  ]) {
    expect((await loaded(bytes)).graph).toEqual(graph);
  }
});

test("dotted keys and attributes with no commas load, and draw, with labels kept as text", async () => {
  const s = flow(
    'g [\nshape=hexagon\nlabel="<b>\\"Go?\\" & $&"\nhuman.default_choice=exit\ntimeout=5m\n]\nstart -> g -> exit',
  );
  expect((await s.text("graph", s.file)).stdout).toMatch(
    /<svg.*&lt;b&gt;&quot;Go\?&quot; &amp; \$&amp;/s,
  );
  expect((await s.run("graph", s.file, "--format", "mermaid")).text).toContain(
    'n2{{"#60;b#62;#34;Go?#34; #38; $#38;"}}',
  );
});

test("validate reports every problem at once, with its place, an excerpt and a fix", async () => {
  const s = flow(
    'a [shape=parallelogram, max_retries=50]\nb [prompt="x", timeout=soon]\nstart -> a -> b\nb -> exit [condition="outcome=failed &&"]',
  );
  const { code, files } = await s.run("validate", s.file);
  expect([code, files[0].ok]).toEqual([2, false]);
  expect(files[0].diagnostics.map(({ rule, line, column }) => `${rule} ${line}:${column}`)).toEqual(
    ["command_requires_script 5:1", "attribute_value 6:24", "condition_syntax 8:22"],
  );
  expect((await s.text("validate", s.file)).stdout).toMatch(
    /\| b \[prompt="x", timeout=soon\]\n {2}\| {24}\^\n {2}Make it a time/,
  );
  expect(await s.go()).toMatchObject({ code: 2, error: { code: "invalid_workflow" } });
});

test("an undefined input is reported alike inline and in a file, and stops a real run", async () => {
  const s = flow('a [prompt="Use {{ inputs.one }}"]\nb [prompt="@b.md"]\nstart -> a -> b -> exit', {
    beside: { "b.md": "First\n  {{ inputs.two }} of {{ goal }}" },
  });
  const { diagnostics } = (await s.run("validate", s.file)).files[0];
  expect(
    diagnostics.map(
      ({ rule, file, line, column, message }) =>
        `${rule} ${file.split("/").at(-1)}:${line}:${column} ${message}`,
    ),
  ).toEqual([
    "template_undefined_variable b.md:2:6 inputs.two has no value.",
    "template_undefined_variable test.dot:5:19 inputs.one has no value.",
  ]);
  expect((await s.go("-I", "one=1")).error).toMatchObject({
    code: "missing_input",
    message: expect.stringContaining("inputs.two"),
  });
  await s.go("-I", "one=1", "-I", "two=007");
  expect(s.calls("b")[0].prompt).toContain("007 of The big goal");
});

test.each([
  ["a file over 5 MB", graphOf(`// ${"x".repeat(5.3e6)}`), /5 MB/],
  [
    "too many nodes",
    graphOf(Array.from({ length: 10_001 }, (_, index) => `n${index}`).join("\n")),
    /10,000 nodes/,
  ],
  ["deep nesting", graphOf("subgraph {".repeat(65)), /64 deep/],
  [
    "a template that loops",
    graphOf(
      'a [prompt="{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}"] start -> a -> exit',
    ),
    /was stopped/,
  ],
  [
    "a template that swells",
    graphOf(
      `a [prompt="{% set s = 'x' * 1000000 %}{% for a in range(9) %}{{ s }}{% endfor %}"] start -> a -> exit`,
    ),
    /5 MB/,
  ],
  ["an import of itself", graphOf('a [import="a.dot"] start -> a -> exit'), /leads back to itself/],
  ["a loop with no way out", graphOf("start -> a -> b -> a start -> exit"), /round for ever/],
])("%s is refused by name", async (_, text, message) => {
  const { graph, diagnostics } = await loaded(text);
  expect([graph, diagnostics.find(({ severity }) => severity === "error").message]).toEqual([
    null,
    expect.stringMatching(message),
  ]);
});

test("the stylesheet's strongest rule wins, and a node's own attribute beats it", async () => {
  const sheet =
    "#c { model: by-id } .deep-work { llm_model: by-class; } box { model: by-shape } * { model: any; reasoning_effort: low }";
  const body = `model_stylesheet="${sheet}" a; p [shape=tab] subgraph { label="Deep Work" b; c; d [model=own] } start -> a -> p -> b -> c -> d -> exit`;
  const { nodes } = (await loaded(graphOf(body))).graph;
  expect(["p", "a", "b", "c", "d"].map((id) => nodes[id].ask.choice.model)).toEqual([
    "any",
    "by-shape",
    "by-class",
    "by-id",
    "own",
  ]);
});

test("an import takes its placeholder's place, name and defaults", async () => {
  const inner = graphOf(
    'one [prompt="@p.md"] two [model=own, retry_target=one] start -> one -> two -> exit',
  );
  const { graph } = await loaded(
    graphOf('x [import="sub/b.dot", model=given, allowed_tools=Read] start -> x -> exit'),
    { "sub/b.dot": inner, "sub/p.md": "Beside $goal" },
  );
  expect(graph.nodes["x.one"].ask).toMatchObject({
    prompt: "Beside The big goal",
    choice: { model: "given" },
    tools: ["Read"],
  });
  expect(graph.nodes["x.two"]).toMatchObject({
    retryTarget: "x.one",
    edges: [{ to: "exit" }],
    ask: { choice: { model: "own" } },
  });
});

test("nodes that share a thread must agree on their model, after the stylesheet", async () => {
  const body = (second) =>
    graphOf(
      `node [thread_id="shared", fidelity="full"] first [model="gpt-terra"] second ${second} start -> first -> second -> exit`,
    );
  expect(errors(await loaded(body('[model="kimi-k3"]')))).toEqual(["thread_model_mismatch"]);
  expect(errors(await loaded(body('model_stylesheet="#second { model: gpt-terra }"')))).toEqual([]);
});

test.each([
  ["n > 2 && !(tags contains b) || word = two words", { n: 1, word: "two words" }, true],
  ["n >= 3 && tags contains a && !gone", { n: "3\n", tags: ["a"] }, true],
  ["tags contains a", { tags: ["ab"] }, false],
  ["word < 3", { word: "" }, false],
  ['word matches "^(a+)+$"', { word: `${"a".repeat(5000)}!` }, false],
])("the condition %s", (text, values, expected) => {
  expect(evaluate(parseCondition(text), (clause) => compare(values[clause.key], clause))).toBe(
    expected,
  );
});

describe("a value in a script stays one word, and never runs", () => {
  const value = `a b'"; $(echo ran) \`echo ran\` \\ *\nEOF\necho ran`;
  test.each([
    "printf %s {{ goal }}",
    ": $((1<<2))\n: <<'A-1'\nit's\nA-1\nprintf %s {{ goal }}",
    'printf %s "{{ goal }}"',
    "printf %s '{{ goal }}'",
    '# it\'s a comment\nprintf %s "$(printf %s {{ goal }})"',
    "cat <<EOF\n{{ goal }}\nEOF\n",
  ])("in %j", (text) => {
    const { text: script, env } = fillScript(text, "shell", [value]);
    expect(
      execFileSync("sh", ["-c", script], {
        env: { ...process.env, ...env },
        encoding: "utf8",
      }).trimEnd(),
    ).toBe(value);
  });

  test("and a person is shown the value, not the variable that carries it", () => {
    const text = `eval {{ inputs.a }} "x {{ goal }}" 'y {{ goal }}' "\${HOME}"`;
    expect(withValues(fillScript(text, "shell", ["npm test", "$&", "g"]))).toBe(
      `eval "npm test" "x $&" 'y g' "\${HOME}"`,
    );
  });

  test("in Python, quoted or not", () => {
    expect(fillScript(`print({{ goal }}, 'x {{ goal }}')`, "python", ["'\n", '"']).text).toBe(
      String.raw`print("\U00000027\U0000000a", 'x \U00000022')`,
    );
  });
});

test.each(readdirSync(join(ROOT, "examples")).filter((name) => name.endsWith(".dot")))(
  "the example %s has no warning, and dry-runs to its exit",
  async (name) => {
    const s = flow("", { beside: { "test.dot": readFileSync(join(ROOT, "examples", name)) } });
    const inputs = ["-I", "check=true", "-I", "since=main"];
    expect((await s.run("validate", s.file, ...inputs)).files[0].diagnostics).toEqual([]);
    expect(await s.go("--dry-run", ...inputs)).toMatchObject({ code: 0, branch: null });
    expect(s.calls()).toEqual([]);
  },
);
