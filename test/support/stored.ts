import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Database } from "../../src/runtime/database.ts";
import { ROOT, write } from "./scratch.ts";

/** What differs from one machine to the next. */
const places = (s) => [
  ["@SCRATCH@", s.dir],
  ["@NODE@", process.execPath],
  ["@ROOT@", ROOT],
];

/** The local forge's pull requests. */
const PULLS = ".git/drover/pulls.json";

/** Writes a scratch's journal, the blobs that it names, and one repository's history to a file. */
export function store(s, file, repo = s.repo) {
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
  mkdirSync(join(s.home, "blobs"), { recursive: true });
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
    pulls: existsSync(join(repo, PULLS)) ? readFileSync(join(repo, PULLS), "utf8") : null,
    repo,
    repository: `${s.gitIn(repo, "fast-export", "--branches", "--glob=refs/drover")}\n`,
  };
  database.close();
  write(
    file,
    places(s).reduce(
      (text, [mark, path]) => text.replaceAll(path, mark),
      JSON.stringify(stored, null, 1),
    ),
  );
}

/** Puts what `store` wrote into a new scratch. Worktrees are not stored, so they must be rebuilt. */
export function restore(s, file) {
  const text = places(s).reduce(
    (it, [mark, path]) => it.replaceAll(mark, path),
    readFileSync(file, "utf8"),
  );
  const { schema, tables, blobs, pulls, repo = s.repo, repository } = JSON.parse(text);
  if (repo !== s.repo) {
    mkdirSync(repo, { recursive: true });
    s.gitIn(repo, "init", "--quiet");
  }
  execFileSync("git", ["fast-import", "--quiet", "--force"], {
    cwd: repo,
    env: s.env,
    input: repository,
  });
  if (pulls) write(join(repo, PULLS), pulls);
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
}
