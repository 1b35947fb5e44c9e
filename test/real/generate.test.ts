import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { parse, stringify } from "yaml";
import { freePort } from "../../src/adapters/process/port.ts";
import { KEYS, startBucket, toolchain } from "../generate/bucket.ts";
import { clientOf, expectLists, expectTransactions, expectValues } from "../generate/shop-api.ts";
import { walkTheShop } from "../generate/shop-pages.ts";
import { reply, WORK } from "../generate/shop-work.ts";
import { blocks, filesHolding } from "../generate/support.ts";
import { ROOT, scratch, write } from "../support/scratch.ts";
import { openPage, seriousProblems } from "./browser.ts";
import { need, needPrograms } from "./programs.ts";

const cleanups = [];
afterAll(async () => {
  for (const cleanup of cleanups) await cleanup();
});
const bucket = await startBucket((cleanup) => cleanups.unshift(cleanup));

const LONG = { timeout: 900_000 };
const PYTHON = toolchain("python", "bin");
const DOTNET = toolchain("dotnet", "lib", "dotnet");
const WAIT = { timeout: 120_000, interval: 250 };

const schemaIn = (name) => parse(readFileSync(join(ROOT, "test/generate", name), "utf8"));
const [shop, awkward] = [schemaIn("shop.yaml"), schemaIn("awkward.yaml")];
const SCHEMA = stringify({ ...awkward, entities: { ...shop.entities, ...awkward.entities } });

const npmSetting = (name) => String(execFileSync("npm", ["config", "get", name])).trim();

/** A machine with the real toolchains. pip has no index, so it takes its fallback. */
function machine(context, options = {}) {
  need(context, "SeaweedFS", bucket);
  need(context, "the .NET SDK and the Python tools", existsSync(DOTNET) && existsSync(PYTHON));
  needPrograms(context, "bwrap", "make");
  const env = {
    ...KEYS,
    DOTNET_ROOT: DOTNET,
    DOTNET_CLI_TELEMETRY_OPTOUT: "1",
    // Short programs gain nothing from compiling twice, or from spinning while they wait.
    DOTNET_TC_CallCounting: "0",
    DOTNET_TieredPGO: "0",
    DOTNET_ThreadPool_UnfairSemaphoreSpinLimit: "0",
    PIP_NO_INDEX: "1",
    NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS ?? "",
    npm_config_cache: npmSetting("cache"),
    npm_config_registry: npmSetting("registry"),
  };
  const s = scratch({
    ...options,
    env,
    tools: ["bwrap", "make"],
    config: { storage: bucket.storage, sandbox: { checks: true } },
  });
  s.env.PATH = [s.env.PATH, PYTHON, DOTNET].join(":");
  return s;
}

const scripted = (type) => ({
  data: { work: WORK[type], design: blocks({ "schema.yaml": SCHEMA }) },
  agent: { design: (t) => t.data.design, write: reply, patch: reply },
});

/** Fetches the zip by its link, and unpacks it with a reader that is not Drover's. */
async function download(s, run) {
  const zip = Buffer.from(await (await fetch(run.generate.link)).arrayBuffer());
  expect(createHash("sha256").update(zip).digest("hex")).toBe(run.generate.archive.sha256);
  expect((await fetch(run.generate.link.split("?")[0])).status).toBe(403);
  writeFileSync(join(s.dir, "got.zip"), zip);
  execFileSync(join(PYTHON, "python3"), ["-m", "zipfile", "-e", "got.zip", "got"], { cwd: s.dir });
  const paths = readdirSync(join(s.dir, "got"), { recursive: true });
  expect(
    paths.filter((path) =>
      /(^|\/)(node_modules|\.venv|bin|obj|\.next|__pycache__|\.git)$/.test(path),
    ),
  ).toEqual([]);
  return join(s.dir, "got", "zoe-s-cafe");
}

/** Starts a server, and waits until each address answers. Gives a function that stops it. */
async function serve(s, cwd, [program, ...args], ...urls) {
  const child = spawn(program, args, { cwd, env: s.env, detached: true });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const closed = once(child, "close");
  const stop = async () => {
    if (child.exitCode === null && !child.signalCode) process.kill(-child.pid, "SIGINT");
    await closed;
  };
  onTestFinished(stop);
  const answers = async (url) => (await fetch(url).catch(() => null))?.ok;
  for (const url of urls)
    await vi.waitFor(async () => expect(await answers(url), output).toBe(true), WAIT);
  return stop;
}

async function expectWorkingApi(api) {
  await api.make("customers", { name: "Zed", email: "zed@x.com" });
  await expectValues(api);
  await expectLists(api);
  await expectTransactions(api);
  const [{ id: customer_id }] = await api.get("customers?q=cy");
  const [{ id: product_id }] = await api.get("products?sku=LAST");
  const order = await api.make("orders", { customer_id });
  await api.make("order-lines", { order_id: order.id, product_id });
}

/** They go straight into the store, which is quicker than a request for each. */
const CROWD = Array.from({ length: 1100 }, (_, at) => ({
  id: 100 + at,
  name: `Person ${at}`,
  email: `${at}@x.com`,
}));

/** Where the job built the project, with what it installed. */
const built = (s, run, ...path) => join(s.home, "worktrees", `${run.id}-build`, "project", ...path);

const edit = (path, change) => writeFileSync(path, change(readFileSync(path, "utf8")));

function expectPatchedOnce(s, run, errors) {
  expect(run, JSON.stringify(run.reason ?? run.error)).toMatchObject({
    code: 0,
    generate: { patches: 1 },
  });
  const [{ prompt }] = s.calls("patch");
  for (const error of errors) expect(prompt).toMatch(error);
  expect(filesHolding(join(s.dir, "calls.jsonl"), "dummy")).toEqual([]);
  expect(filesHolding(s.home, KEYS.S3_SECRET_ACCESS_KEY)).toEqual([]);
  expect(filesHolding(s.home, KEYS.S3_ACCESS_KEY_ID)).toEqual([
    join(s.home, "runs", run.id, "link"),
  ]);
}

/** The demo has the same packages, so they are copied from `installed` and not fetched again. */
async function expectDemoPatchedOnce(s, installed) {
  const npm = join(s.dir, "bin", "npm");
  rmSync(npm);
  write(npm, '#!/bin/sh\n[ "$1" != install ] || cp -a "$INSTALLED" .\n', 0o755);
  s.env.INSTALLED = installed;
  const run = await s.run("demo", "generate");
  onTestFinished(() => run.repo && rmSync(run.repo, { recursive: true }));
  expect(run.code).toBe(0);
  expect(run.steps.filter(({ name }) => name === "build").map(({ summary }) => summary)).toEqual([
    expect.stringMatching(/^frontend\/src\/resources\/loans\.tsx:\d+: TS2353 [^(]*$/),
    "pip, flake8, pytest, npm, eslint, tsc",
  ]);
}

test(
  "a python-react shop is patched, uploaded, started, migrated and used, and the demo runs",
  LONG,
  async (context) => {
    const s = machine(context, scripted("python-react"));
    const run = await s.run("generate", "a shop", "--type", "python-react");
    expectPatchedOnce(s, run, [
      /^backend\/app\/resources\/transfers\.py:\d+: AttributeError .*'sender_id'/m,
      /^backend\/tests\/.*Must be in capitals/m,
      /^frontend\/src\/App\.tsx:\d+: TS2322 /m,
    ]);
    const root = await download(s, run);
    for (const [folder, stamp] of [
      ["backend/.venv", "installed"],
      ["frontend/node_modules", ".installed"],
    ]) {
      renameSync(built(s, run, folder), join(root, folder));
      writeFileSync(join(root, folder, stamp), "");
    }
    const [apiPort, webPort] = [await freePort(), await freePort()];
    const [api, web] = [clientOf(`http://127.0.0.1:${apiPort}`), `http://localhost:${webPort}`];
    const dev = ["make", "dev", `API_PORT=${apiPort}`, `WEB_PORT=${webPort}`];
    const stop = await serve(s, root, ["make", "api", dev[2]], `${api.url}/health`);
    await expectWorkingApi(api);
    await stop();

    // SQLite copies the table to do this, which must not set off the cascade to its lines.
    const column = `    till: Mapped[str] = mapped_column(sa.String(9), server_default="front")\n`;
    edit(join(root, "backend/app/models.py"), (text) =>
      text.replace(/ {4}placed_on: Mapped\[dt.date/, `${column}$& | None`),
    );
    execFileSync("make", ["migration", "NAME=add a till"], { cwd: root, env: s.env });
    const database = new DatabaseSync(join(root, "backend/zoe-s-cafe.db"));
    onTestFinished(() => database.close());
    database
      .prepare(
        "INSERT INTO customers (name, email) SELECT value->>'name', value->>'email' FROM json_each(?)",
      )
      .run(JSON.stringify(CROWD));
    await serve(s, root, dev, `${api.url}/health`, web);
    const kept = "SELECT till FROM orders JOIN order_lines ON order_id = orders.id";
    expect(database.prepare(kept).all()).toEqual([{ till: "front" }]);
    const page = await openPage(context, { url: web });
    await walkTheShop(page, web, async () => expect(await seriousProblems(page)).toEqual([]));
    await expectDemoPatchedOnce(s, join(root, "frontend/node_modules"));
  },
);

test(
  "a dotnet-nextjs shop is patched, uploaded, started, migrated and used",
  LONG,
  async (context) => {
    const s = machine(context, scripted("dotnet-nextjs"));
    const [url, webPort] = [`http://127.0.0.1:${await freePort()}`, await freePort()];
    s.env.API_URL = url;
    const run = await s.run("generate", "a shop", "--type", "dotnet-nextjs");
    expectPatchedOnce(s, run, [
      /^backend\/Api\/Core\/Resource\.cs:\d+: CS1026 \) expected/m,
      /^@@@ file backend\/Api\.Tests\/Samples\.cs$/m,
      /^frontend\/src\/app\/layout\.tsx:\d+: Module not found .*Menu/m,
    ]);
    const cwd = join(await download(s, run), "backend/Api");
    const dotnet = [
      "dotnet",
      built(s, run, "backend/Api/bin/Debug/net10.0/Api.dll"),
      "--urls",
      url,
    ];
    const api = clientOf(url, true);
    const stop = await serve(s, cwd, dotnet, `${url}/health`);
    await expectWorkingApi(api);
    await stop();

    // This is the store as it was before the model's migration, and before products had these.
    edit(join(cwd, "data/store.json"), (text) => {
      const { tables } = JSON.parse(text);
      tables.Customer.rows.push(...CROWD);
      tables.Product.rows.push({ id: 50, name: "Early" });
      tables.Tag.rows.push({ id: 50, name: "stock" });
      return JSON.stringify({ migrations: 0, tables });
    });
    await serve(s, cwd, dotnet, `${url}/health`);
    expect(await api.get("products/50")).toMatchObject({ sku: "", stock: 10, tag_ids: [] });
    expect((await api.get("tags/50")).name).toBe("old stock");
    await api.send("DELETE", "tags/50");
    await api.send("PUT", `tags/${(await api.get("tags"))[0].id}`, { name: "blue" });

    const web = `http://127.0.0.1:${webPort}`;
    const next = ["node_modules/.bin/next", "start", "-H", "127.0.0.1", "-p", String(webPort)];
    await serve(s, built(s, run, "frontend"), next, web);
    await walkTheShop(await openPage(context, { url: web }), web);
  },
);
