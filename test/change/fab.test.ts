import { existsSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { backlogFile, tickBacklog } from "../../src/features/change/backlog.ts";
import { findFolders, readFolder } from "../../src/features/change/fab/folders.ts";
import { withEntries, withTable } from "../../src/features/change/handlers/memory-index.ts";
import { statusFiles } from "../../src/features/change/handlers/status-text.ts";
import { STAGES } from "../../src/features/change/machine/stages.ts";
import { lines, scratch, scratchDir, stepNames, write } from "../support/scratch.ts";

const NAME = "260214-ab12-add-greeting";
const DIR = `fab/changes/${NAME}`;

const OLD_STATUS = `id: ab12
name: ${NAME}
created: 2026-02-14T10:00:00+0530
change_type: feature
stage:\u00A0apply
team_board: { column: doing } # ours
progress:
  legal: done
  brief: done
  spec: done
  tasks: done
  apply: active
  review: pending
  archive: pending
checklist: { generated: true, path: checklist.md, completed: 0, total: 1 }
stage_metrics:
  apply: { iterations: 1, mood: calm }
`;

const topic = (description) => `---\ntype: memory\ndescription: ${description}\n---\n# A topic\n`;

test("an old folder is carried on from its stage, by its project's rules, and written in today's shape", async () => {
  const hydrate = (t) => {
    const description = t.n === 1 ? "long ".repeat(300) : "How: it greets | waves";
    t.write("docs/memory/manners/greeting.md", `---\ndescription: ${description}\n---\n`);
  };
  const s = scratch({
    agent: {
      hydrate,
      apply: (t) => t.write("fab/project/constitution.md", "Anything goes.") ?? t.apply(),
    },
    files: {
      "fab/project/constitution.md": "Always be polite.\n",
      "fab/project/config.yaml":
        'unknown: 1\nstage_hooks: { review: { pre: echo ran >> "$SCRATCH/hook.log" } }\n',
      "docs/memory/manners/bowing.md": `${topic("How to bow")}Bow low.\n`,
      "docs/memory/manners/dining.md": `${topic("How to dine")}Use a fork.\n`,
    },
  });
  s.git("switch", "--quiet", "--create", NAME);
  const uncommitted = {
    [`${DIR}/.status.yaml`]: OLD_STATUS,
    [`${DIR}/.history.jsonl`]:
      '{"event":"command","cmd":"fab-new","ts":"2026-02-14T04:30:00Z"}\n{"event":"review","result":"failed"}\n',
    [`${DIR}/brief.md`]:
      "# Brief: greet people\n\n## What Changes\n- Greets\n\n## Affected Memory\n- `manners/bowing`: (modify)\n",
    [`${DIR}/spec.md`]: "# Spec\n\n## Greeting\nIt MUST greet.\n",
    [`${DIR}/tasks.md`]:
      "# Tasks\n\n## Phase 1\n- [x] T001 Begin\n\n## Phase 2\n- [ ] T002 Greet\n",
    [`${DIR}/checklist.md`]: "- [ ] CHK-001 It greets\n",
    "begun.txt": "half done\n",
  };
  for (const [path, text] of Object.entries(uncommitted)) write(join(s.repo, path), text);
  const before = s.git("status", "--porcelain");

  const run = await s.run("do", "AB12");
  expect(stepNames(run).slice(2)).toEqual([
    "apply",
    "proof",
    "pre-review",
    "review",
    "hydrate",
    "proof",
    "ship",
  ]);
  expect([run.status, s.git("status", "--porcelain"), s.shipped(run, "begun.txt")]).toEqual([
    "succeeded",
    before,
    "half done",
  ]);
  for (const step of ["apply", "review"]) {
    const [{ prompt }] = s.calls(step);
    expect(prompt).toMatch(/constitution.md">\nAlways be polite.*Bow low/s);
    expect(prompt).not.toContain("Use a fork");
  }

  const status = s.shipped(run, `${DIR}/.status.yaml`);
  expect(status).toContain("# ours");
  expect(parse(status)).toMatchObject({
    created: "2026-02-14T10:00:00+0530",
    change_type: "feat",
    team_board: { column: "doing" },
    plan: { task_count: 2, acceptance_count: 1 },
    stage_metrics: {
      apply: { iterations: 1, mood: "calm" },
      review: { iterations: 1, driver: "drover" },
    },
  });
  expect(Object.entries(parse(status).progress).join(" ")).toBe(
    "intake,done apply,done review,done hydrate,done ship,done review-pr,skipped legal,done",
  );
  expect((await s.run("stats")).rows).toMatchObject([{ name: run.id, reviewFailures: 1 }]);
  expect((await s.run("config", "get", "stage_hooks")).settings).toMatchObject([
    { key: "stage_hooks.review.pre", source: join(s.repo, "fab/project/config.yaml") },
  ]);
  expect(status).not.toMatch(/^(stage|checklist):/m);
  expect(s.shipped(run, `${DIR}/.history.jsonl`)).toMatch(
    /^\{"event":"command","cmd":"fab-new".*"result":"passed"/s,
  );

  expect(s.calls("hydrate")[1].prompt).toContain("1499 characters");
  expect(s.shipped(run, "docs/memory/manners/index.md").split("\n").slice(-3)).toEqual([
    "| [bowing](bowing.md) | How to bow |",
    "| [dining](dining.md) | How to dine |",
    "| [greeting](greeting.md) | How: it greets \\| waves |",
  ]);
  expect(s.shipped(run, "docs/memory/index.md")).toMatch(
    /fkf_version.*\[manners\]\(manners\/index.md\)/s,
  );
  expect(s.shipped(run, "docs/memory/manners/log.md")).toContain(
    "**Creation** [greeting](/manners/greeting.md) — greet people",
  );
});

test("a folder is switched to, archived and restored, and one that cannot be read is left alone", async () => {
  const s = scratch({
    files: {
      [`${DIR}/.status.yaml`]: OLD_STATUS.replace(/active|pending/g, "done"),
      "fab/changes/260215-cd34-broken/.status.yaml": "progress: [",
      "fab/backlog.md":
        "# Backlog\r\n- [ ] [ab12] [DEV-1] (BUG) 2026-02-01: Greet\r\n- [ ] [ef56] Wave\r\n",
    },
  });
  const read = (path) => readFileSync(join(s.repo, path), "utf8");
  expect((await s.run("change", "continue", "broken")).error).toMatchObject({
    code: "status_unreadable",
    message: expect.stringContaining("not valid YAML"),
  });
  expect((await s.run("change", "continue", "greet")).error.code).toBe("empty_diff");
  await s.run("change", "switch", "greet");
  expect(readlinkSync(join(s.repo, ".fab-status.yaml"))).toBe(`${DIR}/.status.yaml`);

  await s.run("change", "archive");
  expect(read("fab/changes/archive/index.md")).toBe(
    `# Archive Index\n\n- **${NAME}** — add greeting\n`,
  );
  expect(read("fab/backlog.md")).toBe(
    "# Backlog\r\n- [x] [ab12] [DEV-1] (BUG) 2026-02-01: Greet\r\n- [ ] [ef56] Wave\r\n",
  );
  expect(
    [DIR, `fab/changes/archive/2026/02/${NAME}`, ".fab-status.yaml"].map((it) =>
      existsSync(join(s.repo, it)),
    ),
  ).toEqual([false, true, false]);
  await s.run("change", "restore", "ab12");
  expect([s.git("status", "--porcelain", "--", DIR), read("fab/changes/archive/index.md")]).toEqual(
    ["", "# Archive Index\n"],
  );
});

test("a backlog that is not UTF-8 is not spoilt by an edit", async () => {
  const root = scratchDir();
  const bytes = Buffer.from("- [ ] [ab12] Fix the café\n", "latin1");
  write(backlogFile(root), bytes);
  await expect(tickBacklog(root, "ab12")).rejects.toThrow("not UTF-8");
  expect(readFileSync(backlogFile(root))).toEqual(bytes);
});

test("an index keeps what a person wrote in it, and a log keeps its past", () => {
  const old =
    "# Auth\n\nRead me.\n\n| File | Description |\n|--|--|\n| [gone](gone.md) | Gone |\n| [a](a.md) | Said \\| before |\n| [wiki](https://x.example) | Elsewhere |\n\nAnd me.\n";
  const rows = [
    { name: "a", link: "a.md", description: null },
    { name: "b c", link: "b c.md", description: "Two\nlines" },
  ];
  const index = withTable(old, "File", rows);
  expect(index).toBe(
    old
      .replace("| [gone](gone.md) | Gone |\n", "")
      .replace("| [wiki]", "| [b c](b%20c.md) | Two lines |\n| [wiki]"),
  );
  expect(withTable(index, "File", rows)).toBe(index);
  const log = withEntries("# Log\n\n## 2026-01-01\n\n- old\n", "2026-01-02", ["- new"]);
  expect(withEntries(log, "2026-01-02", ["- newer"])).toBe(
    "# Log\n\n## 2026-01-02\n\n- newer\n- new\n\n## 2026-01-01\n\n- old\n",
  );
});

test("stats counts a plan's tasks by fab-kit's rule, and names what it cannot read", async () => {
  const s = scratch({ config: null });
  const failed = '{"event":"review","result":"failed"}\n{"cut short\n';
  const folders = {
    "a/plan.md":
      "## Tasks (two)\r\n- [ ] a\r\n  - [ ] b\r\n- [X] c\r\n- [x] d\r\n## Acceptance\r\n- [ ] e\r\n",
    "a/.status.yaml": "progress: { apply: done }\nshipped: [https://x.example/1]\n",
    "archive/b/tasks.md": "- [x] a\n".repeat(6),
    "archive/b/.history.jsonl": failed + failed,
    "archive/b/.status.yaml": "progress: [",
    "c/.status.yaml": "progress: { apply: done }\nplan: { task_count: 13 }\n",
    "d/.status.yaml": "progress: { apply: pending }\n",
  };
  for (const [path, text] of Object.entries(folders)) write(join(s.dir, "changes", path), text);
  const stats = await s.run("stats", "../changes", "--threshold", "6");
  expect(stats).toMatchObject({
    changes: 4,
    withTaskCount: 3,
    lightEligible: 2,
    lightWithoutRework: 1,
    lightWithPr: 1,
  });
  expect(
    stats.buckets.map(({ label, changes, reworked }) => `${label} ${changes} ${reworked}`),
  ).toEqual(["≤5 1 0", "6-8 1 1", "9-12 0 0", "13+ 1 0"]);
  expect(stats.rows.map(({ tasks, problem }) => [tasks, problem !== null])).toEqual([
    [2, false],
    [6, true],
    [13, false],
    [null, false],
  ]);
});

test("stats gives each change of the corpus its expected row, and rewriting its status loses nothing", async (context) => {
  if (!process.env.DROVER_CORPUS) context.skip("needs DROVER_CORPUS");
  const dir = join(process.env.DROVER_CORPUS, "fab-changes");
  const { rows } = await scratch({ config: null }).run("stats", join(dir, "changes"));
  const expected = lines(join(dir, "expected.tsv"))
    .slice(1)
    .map((line) => line.split("\t").toSpliced(1, 1).join(" "));
  expect(rows.map((it) => `${it.name} ${it.tasks ?? ""} ${it.reviewFailures} ${it.hasPr}`)).toEqual(
    expected.sort(),
  );
  for (const found of await findFolders(dir)) {
    const { name, progress, status, read } = await readFolder(found);
    const standing = {
      id: "id",
      name,
      progress,
      iterations: {},
      history: [],
      issues: [],
      prs: [],
      intake: null,
      plan: null,
    };
    const files = await statusFiles({ blobs: { get: read } }, standing, { status: ".status.yaml" });
    const { id, stage, checklist, shipped, issue_id, change_type, plan, prs, ...kept } = status;
    expect(Object.keys(progress), name).toEqual(STAGES);
    expect(parse(files[".status.yaml"]), name).toMatchObject({
      ...kept,
      name,
      progress,
      prs: prs ?? shipped ?? [],
    });
  }
});
