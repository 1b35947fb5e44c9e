import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { settingsOf } from "../../src/app/cluster/settings.ts";
import { toConfig } from "../../src/app/config/load.ts";
import { DEFAULTS } from "../../src/app/config/schema.ts";
import { ROOT, scratch, write } from "../support/scratch.ts";

/** Drover as npm installs it, with nothing beside it. */
function installed(s) {
  const modules = join(s.dir, "node_modules");
  const drover = join(modules, "drover");
  mkdirSync(drover, { recursive: true });
  for (const name of ["package.json", "bin", "dist"])
    cpSync(join(ROOT, name), join(drover, name), { recursive: true });
  for (const name of readdirSync(join(ROOT, "node_modules")))
    symlinkSync(join(ROOT, "node_modules", name), join(modules, name));
  return { modules, program: join(drover, "bin", "drover.js") };
}

const versionOf = (dir) => JSON.parse(readFileSync(join(dir, "package.json"), "utf8")).version;

test("the two packages are of one version", () => {
  expect(versionOf(join(ROOT, "packages", "temporal"))).toBe(versionOf(ROOT));
});

test("without its package, or with another version of it, the engine says what to install", () => {
  const s = scratch({ config: { engine: "temporal" } });
  const { modules, program } = installed(s);
  const refusal = () => {
    const { status, stdout } = spawnSync(process.execPath, [program, "do", "Greet", "--json"], {
      cwd: s.repo,
      env: s.env,
    });
    return { status, ...JSON.parse(stdout).error };
  };
  const message = expect.stringContaining(
    `npm install --global ./drover-temporal-${versionOf(ROOT)}.tgz`,
  );
  expect(refusal()).toEqual({ status: 2, code: "engine_unavailable", message });

  write(join(modules, "drover-temporal", "package.json"), '{"version": "0.0.1"}');
  write(join(modules, "drover-temporal", "dist", "backend.cjs"), "process.exit(9);");
  expect(refusal()).toEqual({ status: 2, code: "engine_mismatch", message });
  expect(s.calls()).toEqual([]);
});

test("a worker needs the engine, and a config that only mentions it changes nothing", async () => {
  const s = scratch({ config: { temporal: { namespace: "later" } } });
  expect((await s.run("worker")).error.code).toBe("engine_embedded");
  expect((await s.run("worker", "--slots", "0")).error.message).toContain("--slots");
  expect((await s.do()).status).toBe("succeeded");
});

test("the API key brings TLS with it, and goes only where the user's own config says", () => {
  const config = (temporal) => toConfig([DEFAULTS, { temporal }].map((tree) => ({ tree })));
  const mine = config({ address: "temporal.example.invalid:7233" });
  const env = { DROVER_TEMPORAL_API_KEY: "dummy" };
  expect(settingsOf(mine, mine, {})).toMatchObject({ tls: null, apiKey: undefined });
  expect(settingsOf(mine, mine, env)).toMatchObject({ tls: {}, apiKey: "dummy" });
  for (const theirs of [{ address: "other.invalid:7233" }, { ...mine.temporal, tls: false }])
    expect(() => settingsOf({ temporal: { ...mine.temporal, ...theirs } }, mine, env)).toThrow(
      /goes only where you say/,
    );
  expect(() => settingsOf(config({ tls_cert: "/cert.pem" }), mine, {})).toThrow(/both/);
  expect(() => settingsOf(config({ tls_ca: "/nowhere.pem" }), mine, {})).toThrow(/cannot be read/);
});
