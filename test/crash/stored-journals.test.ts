import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Database } from "../../src/runtime/database.ts";
import { flow, graphOf } from "../support/flow.ts";
import { ROOT, write } from "../support/scratch.ts";

// Each fixture is a home with unfinished runs, as one format stored them. A fixture is never
// edited. `RECORD_JOURNAL=format-2 npm test -- stored-journals` adds one.

const FIXTURES = join(ROOT, "test/fixtures");

const agent = {
  intake: (t) => t.intake(t.prompt.includes("Vague") ? { scores: "S:1 R:1 A:1 D:1" } : {}),
  review: (t) =>
    t.prompt.includes("Strict") && !t.prompt.includes("Review 1") ? t.review("No") : t.review(),
  left: (t) => t.write("left", ""),
};

const home = () =>
  flow(
    `fork [shape=component] left [fidelity=full] gate [shape=hexagon] join [shape=tripleoctagon] sub [shape=house, stack.child_workflow="child.dot"]
     start -> fork  fork -> left -> join  fork -> gate -> join  join -> sub -> exit`,
    {
      agent,
      config: { pipeline: { max_cycles: 0 } },
      beside: { "child.dot": graphOf('a [script="touch inner"] start -> a -> exit') },
    },
  );

/** What differs from one machine to the next. */
const places = (s) => [
  ["@SCRATCH@", s.dir],
  ["@NODE@", process.execPath],
  ["@ROOT@", ROOT],
];

test.runIf(process.env.RECORD_JOURNAL)("record a fixture", async () => {
  const file = join(FIXTURES, `${process.env.RECORD_JOURNAL}.json`);
  expect(existsSync(file)).toBe(false);
  const s = home();
  await s.run("do", "Vague");
  await s.run("do", "Strict");
  await s.start(["do", "Killed"], { env: { DROVER_FAULT: "agent.started#3" } }).done;
  await s.go();

  const database = new Database(join(s.home, "journal.db"));
  const schema = database.all(
    "SELECT name, type, sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite%'",
  );
  const tables = schema
    .filter(({ type }) => type === "table")
    .map(({ name }) => [name, database.all(`SELECT * FROM ${name}`)]);
  const named = (hash) =>
    JSON.stringify(tables)
      .replace(/\\"prompt\\":\\"\w+/g, "")
      .includes(hash.replace("/", ""));
  const blobs = readdirSync(join(s.home, "blobs"), { recursive: true }).filter(
    (it) => it.length > 2 && named(it),
  );
  const stored = {
    schema: [
      ...schema.map(({ sql }) => sql),
      `PRAGMA user_version = ${database.get("PRAGMA user_version").user_version}`,
    ],
    tables: Object.fromEntries(tables),
    blobs: Object.fromEntries(
      blobs.map((it) => [it, readFileSync(join(s.home, "blobs", it), "utf8")]),
    ),
    repository: `${s.git("fast-export", "--branches", "--glob=refs/drover")}\n`,
  };
  database.close();
  write(
    file,
    places(s).reduce(
      (text, [mark, path]) => text.replaceAll(path, mark),
      JSON.stringify(stored, null, 1),
    ),
  );
});

test.each(readdirSync(FIXTURES))("the unfinished runs of %s resume to their ends", async (name) => {
  const s = home();
  const text = places(s).reduce(
    (it, [mark, path]) => it.replaceAll(mark, path),
    readFileSync(join(FIXTURES, name), "utf8"),
  );
  const { schema, tables, blobs, repository } = JSON.parse(text);
  execFileSync("git", ["fast-import", "--quiet", "--force"], {
    cwd: s.repo,
    env: s.env,
    input: repository,
  });
  for (const [path, content] of Object.entries(blobs)) write(join(s.home, "blobs", path), content);
  const database = new Database(join(s.home, "journal.db"));
  database.exec(schema.join(";"));
  for (const [table, rows] of Object.entries(tables)) {
    for (const row of rows) {
      database.run(
        `INSERT INTO ${table} (${Object.keys(row)}) VALUES (${Object.keys(row).fill("?")})`,
        ...Object.values(row),
      );
    }
  }
  database.close();

  const { runs } = await s.run("ls");
  expect(runs.map(({ reason }) => reason.code)).toEqual([
    "human_gate",
    "interrupted",
    "rework_exhausted",
    "low_confidence",
  ]);
  for (const { id } of runs) {
    const { question } = await s.run("show", id);
    const run = await s.run(
      ...(question ? ["answer", id, question.options[0].id] : ["resume", id]),
    );
    expect([run.status, run.reason]).toEqual(["succeeded", null]);
    expect(s.git("diff", "--name-only", "main", run.branch)).toBe(
      run.change ? "greeting.txt" : "inner\nleft",
    );
  }
});
