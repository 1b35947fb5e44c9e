import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, scratch, scratchDir, toType } from "../support/scratch.ts";

test("it starts from its source where the compiled form is damaged or stale", () => {
  const dir = scratchDir();
  const filter = (path) => !path.includes(".cache", ROOT.length);
  for (const name of ["package.json", "dist/drover.js", "dist/program"])
    cpSync(join(ROOT, name), join(dir, name), { recursive: true, filter });
  symlinkSync(join(ROOT, "node_modules"), join(dir, "node_modules"));
  const help = () =>
    String(execFileSync(process.execPath, [join(dir, "dist/drover.js"), "--help"]));
  const first = help();

  const program = join(dir, "dist/program");
  const names = readdirSync(program);
  const name = names.find(
    (it) => it.endsWith(".js") && readFileSync(join(program, it), "utf8").includes("Runs coding"),
  );
  const [main, file] = [name, names.find((it) => it.startsWith(`${name}.`))].map((it) =>
    join(program, it),
  );
  writeFileSync(file, readFileSync(file).fill(0xff, 100, 5000));
  expect(help()).toBe(first);

  writeFileSync(main, readFileSync(main, "utf8").replace("Runs coding", "RUNS CODING"));
  expect(help()).toContain("RUNS CODING");
});

test("--json holds for the help, the version and a mistake in any command", async () => {
  const s = scratch({ config: { agent: { session: null } } });
  expect((await s.run("--version")).version).toMatch(/^\d+\./);
  expect((await s.run("queue", "add", "--help")).help).toContain("--after");
  expect(await s.run("change", "help", "merge")).toMatchObject({
    code: 0,
    help: expect.stringContaining("--method"),
  });
  expect((await s.run("change", "merge")).error.message).toContain("drover change merge --help");
  expect((await s.run("queue", "strat")).error.message).toMatch(/unknown command 'strat'.* start,/);
  expect((await s.run("graph", "a.dot", "-o", "a.png")).error.message).toContain("--format");
  expect((await s.run("init")).agent).toBe("mine");
  expect((await s.run("report", "--repo", "nowhere")).error.code).toBe("no_repository");
  expect(await s.run("validate", "none.yaml")).toMatchObject({ code: 2, files: [{ ok: false }] });
  expect(toType((await s.run("config", "set", "keep_logs", "1d")).error)).toEqual(["--user"]);
});
