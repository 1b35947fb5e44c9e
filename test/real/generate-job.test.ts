import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BROKEN, blocks, toy, unzipped } from "../generate/support.ts";
import { noteCodes, stepNames, write } from "../support/scratch.ts";

test("a description is designed, written, patched and zipped", async () => {
  const s = toy();
  const run = await s.generate("a library with {{books}}");
  expect(run).toMatchObject({
    code: 0,
    kind: "generate",
    generate: { state: "Success", patches: 1 },
  });
  expect(stepNames(run).join(" ")).toBe(
    "load design render write assemble build patch apply build pack upload",
  );
  const [{ prompt }] = s.calls("patch");
  expect(prompt).toContain("a library with {{books}}");
  expect(prompt).toContain("src/rule.js:1: error the rule is broken");
  expect(prompt).toContain("@@@ file src/rule.js\nexports.ok = false;\n@@@ end");
  expect(unzipped(run.files.archive)).toEqual({
    "library/src/book.js": 'exports.fields = ["title"];\n',
    "library/src/rule.js": "exports.ok = true; // mended\n",
    "library/test/rule.test.js": expect.any(String),
  });
  expect(readFileSync(new URL(run.generate.link))).toEqual(readFileSync(run.files.archive));
});

test("bad replies are recovered from or sent back, and nothing is written outside", async () => {
  const s = toy({
    agent: {
      write: (t) => {
        if (t.n === 1) return "Sure! I would add a rule.";
        if (t.n === 3) return "@@@ file src/b.js\nwhole\n@@@ end\n@@@ done";
        t.fs.symlinkSync(`${t.scratch}/outside`, "link");
        const paths = [`${t.scratch}/outside/a`, "../../../outside/b", "link/c", "src/a.js"];
        return `${paths.map((path) => `@@@ file ${path}\nx\n@@@ end\n`).join("")}@@@ file src/b.js\nha`;
      },
    },
  });
  mkdirSync(join(s.dir, "outside"));
  const run = await s.generate("schema.yaml");
  expect(readdirSync(join(s.dir, "outside"))).toEqual([]);
  expect(unzipped(run.files.archive)).toMatchObject({
    "library/link/c": "x\n",
    "library/src/a.js": "x\n",
    "library/src/b.js": "whole\n",
  });
  expect(noteCodes(run)).toContain("edits_set_aside");
  const [, second, third] = s.calls("write").map(({ prompt }) => prompt);
  expect(second).toContain("no file blocks");
  expect(third).toMatch(/is absolute.*`\.\.`.*src\/b\.js has no.*cut off.*kept.*src\/a\.js/s);
});

test("after three patches the job fails, and keeps its tree and logs even through clean", async () => {
  const attempt = (n) => blocks({ "src/rule.js": `exports.ok = false; // ${n}\n` });
  const cheat = blocks({ "test/rule.test.js": null });
  const s = toy({ replies: { patch: [cheat, attempt(1), attempt(2), attempt(3)] } });
  const run = await s.generate("schema.yaml");
  expect(run).toMatchObject({
    code: 1,
    reason: { code: "build_failed" },
    generate: { state: "Failed", failedIn: "Building" },
  });
  expect(run.generate.errors).toEqual([
    { step: "test", file: "src/rule.js", line: 1, code: "error", message: "the rule is broken" },
  ]);
  expect(stepNames(run).filter((name) => name === "build")).toHaveLength(4);
  expect(run.files.archive).toBeUndefined();
  expect(existsSync(join(run.worktree, "test/rule.test.js"))).toBe(true);
  expect(readFileSync(run.files.log, "utf8")).toContain("the rule is broken");

  expect((await s.drover("clean")).json.cleaned).toMatchObject([{ id: run.id, saved: null }]);
  expect(readdirSync(join(s.home, "worktrees"))).toEqual([]);
  expect(s.gitIn(run.files.repository, "show", "main:src/rule.js")).toContain("// 3");
  expect((await s.text("show", run.id)).stdout).toMatch(/✗ Building.*git clone/s);
});

test("one key makes one job, and the same project makes the same zip", async () => {
  const s = toy();
  const args = ["schema.yaml", "--no-model", "--out", "zips"];
  const [first, second] = await Promise.all([1, 2].map(() => s.generate(...args, "--key", "k")));
  expect([first.code, second.code, second.id]).toEqual([0, 0, first.id]);
  expect((await s.generate("another", "--key", "k")).error.code).toBe("key_reused");
  const other = await s.start(["generate", "--type", s.type, ...args, "--json"], {
    env: { TZ: "Pacific/Auckland" },
  }).done;
  expect(readdirSync(join(s.repo, "zips"))).toHaveLength(2);
  expect(readFileSync(other.json.files.archive)).toEqual(readFileSync(first.files.archive));
  expect(s.calls()).toEqual([]);
  expect((await toy().generate(...args, "--key", "k")).id).not.toBe(first.id);
});

test("what is missing or wrong is reported before any model call", async () => {
  const requires = [{ name: "the Toy SDK", run: "toyc --version", install: "Ask a shop." }];
  const s = toy({ manifest: { requires }, replies: { write: [BROKEN] } });
  write(join(s.repo, "bad.yaml"), "entities:\n  Loan:\n    book: Book\n");
  const runs = await Promise.all(
    [["a library"], ["bad.yaml"], ["a library", "--type", "rails"]].map((args) =>
      s.generate(...args),
    ),
  );
  expect(runs.map(({ code, error }) => `${code} ${error.message}`)).toEqual([
    "2 toy needs the Toy SDK. Ask a shop.",
    expect.stringMatching(/^2 bad.yaml:3: Loan.book: "Book" is neither/),
    expect.stringMatching(/^2 .*one of toy, dotnet-nextjs, python-react,/),
  ]);
  expect(s.calls()).toEqual([]);
});

test("a failed job is retried from where it failed, with what a person has mended and nothing that the model left on disk", async () => {
  const s = toy({
    replies: { write: ["No.", "No.", "No.", BROKEN] },
    agent: {
      patch: (t) => {
        t.write("test/rule.test.js", "");
        if (t.n <= 3) process.exit(1);
        return t.data.patch[0];
      },
    },
  });
  const { id, generate, worktree } = await s.generate("schema.yaml");
  expect(generate.failedIn).toBe("Generating");
  expect((await s.text("resume", id)).stdout).toContain(`drover resume ${id} --retry`);
  expect((await s.run("resume", id, "--retry")).generate.failedIn).toBe("Building");
  write(join(worktree, "NOTES.md"), "Mine.\n");
  write(join(worktree, "out/built"), "");
  const run = await s.run("resume", id, "--retry");
  expect(stepNames(run).slice(-7).join(" ")).toBe("gather build patch apply build pack upload");
  expect(unzipped(run.files.archive)).toEqual({
    "library/NOTES.md": "Mine.\n",
    "library/src/book.js": expect.any(String),
    "library/src/rule.js": expect.stringContaining("mended"),
    "library/test/rule.test.js": expect.stringContaining("assert.ok"),
  });
});
