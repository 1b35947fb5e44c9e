import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { KEYS, startBucket, toolchain } from "../generate/bucket.ts";
import { blocks, filesHolding } from "../generate/support.ts";
import { ROOT, scratch } from "../support/scratch.ts";
import { need, needPrograms } from "./programs.ts";

const cleanups = [];
afterAll(async () => {
  for (const cleanup of cleanups) await cleanup();
});
const bucket = await startBucket((cleanup) => cleanups.unshift(cleanup));

const LONG = { timeout: 900_000 };
const PYTHON = toolchain("python", "bin");
const DOTNET = toolchain("dotnet", "lib", "dotnet");
const AWKWARD = readFileSync(join(ROOT, "test/generate/awkward.yaml"), "utf8");

const npmSetting = (name) => String(execFileSync("npm", ["config", "get", name])).trim();

/** A machine with the real toolchains. pip has no index, so it takes its fallback. */
function machine(context, options = {}) {
  need(context, "SeaweedFS", bucket);
  need(context, "the .NET SDK and the Python tools", existsSync(DOTNET) && existsSync(PYTHON));
  needPrograms(context, "bwrap");
  const env = {
    ...KEYS,
    DOTNET_ROOT: DOTNET,
    DOTNET_CLI_TELEMETRY_OPTOUT: "1",
    PIP_NO_INDEX: "1",
    NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS ?? "",
    npm_config_cache: npmSetting("cache"),
    npm_config_registry: npmSetting("registry"),
  };
  const s = scratch({
    ...options,
    env,
    tools: ["bwrap"],
    config: { storage: bucket.storage, sandbox: { checks: true } },
  });
  s.env.PATH = [s.env.PATH, PYTHON, DOTNET].join(":");
  return s;
}

/** The model sends each file with one piece of text swapped, and then swaps it back. */
function seeding(swaps) {
  const step = (t) =>
    [
      ...t.data.swaps.map(([path, right, wrong]) => {
        const [from, to] = t.step === "write" ? [right, wrong] : [wrong, right];
        return `@@@ file ${path}\n${t.fs.readFileSync(path, "utf8").replace(from, to)}@@@ end`;
      }),
      "@@@ done",
    ].join("\n");
  return {
    data: { swaps, design: blocks({ "schema.yaml": AWKWARD }) },
    agent: { design: (t) => t.data.design, write: step, patch: step },
  };
}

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
  return join(s.dir, "got", "zoe-s-cafe", "backend");
}

async function expectWorkingApi(s, cwd, [program, ...args], key) {
  const child = spawn(program, args, { cwd, env: s.env });
  const exited = once(child, "exit");
  onTestFinished(() => child.kill("SIGKILL") && exited);
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const address = /http:\/\/127\.0\.0\.1:[1-9]\d*(?=\s)/;
  await vi.waitFor(() => expect(output).toMatch(address), 120_000);
  const url = `${address.exec(output)[0]}/api/cafes`;
  const post = (record) =>
    fetch(url, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(record),
    });

  const { id } = await (await post({ [key]: "Thé ☕" })).json();
  expect(await (await fetch(`${url}/${id}`)).json()).toEqual({ id, [key]: "Thé ☕" });
  const refused = await post({ [key]: " " });
  expect([refused.status, Object.keys((await refused.json()).errors)]).toEqual([422, [key]]);
}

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

test("python-react fails, is patched, is uploaded, and serves records", LONG, async (context) => {
  const s = machine(
    context,
    seeding([
      ["backend/app/crud.py", "db.delete(row)", "db.remove(row)"],
      ["frontend/src/App.tsx", "<ResourcePage key", "<ResourcePage size={2} key"],
    ]),
  );
  const run = await s.run("generate", "a café", "--type", "python-react");
  expectPatchedOnce(s, run, [
    /^backend\/app\/crud\.py:\d+: AttributeError .*'remove'/m,
    /^frontend\/src\/App\.tsx:\d+: TS2322 /m,
  ]);
  const uvicorn = [join(PYTHON, "python3"), "-m", "uvicorn", "app.main:app", "--port", "0"];
  await expectWorkingApi(s, await download(s, run), uvicorn, "model_name");
});

test("dotnet-nextjs fails, is patched, is uploaded, and serves records", LONG, async (context) => {
  const s = machine(
    context,
    seeding([
      ["backend/Api/Resource.cs", "table.Put(record)", "table.Insert(record)"],
      ["frontend/src/app/layout.tsx", '"./Navigation"', '"./Menu"'],
    ]),
  );
  const run = await s.run("generate", "a café", "--type", "dotnet-nextjs");
  expectPatchedOnce(s, run, [
    /^backend\/Api\/Resource\.cs:\d+: CS1061 .*'Insert'/m,
    /^frontend\/src\/app\/layout\.tsx:\d+: Module not found .*Menu/m,
  ]);
  const cwd = await download(s, run);
  const dotnet = join(DOTNET, "dotnet");
  execFileSync(dotnet, ["build", "Api", "--disable-build-servers"], {
    cwd,
    env: s.env,
  });
  await expectWorkingApi(
    s,
    cwd,
    [dotnet, "Api/bin/Debug/net10.0/Api.dll", "--urls", "http://127.0.0.1:0"],
    "modelName",
  );
});

test("the demo makes one real compile error, and patches it", LONG, async (context) => {
  const s = machine(context);
  const run = await s.run("demo", "generate");
  onTestFinished(() => run.repo && rmSync(run.repo, { recursive: true }));
  expect(run.code).toBe(0);
  expect(run.steps.filter(({ name }) => name === "build").map(({ summary }) => summary)).toEqual([
    expect.stringMatching(/^frontend\/src\/App\.tsx:\d+: TS2339 [^(]*$/),
    "pip, flake8, pytest, npm, eslint, tsc",
  ]);
});
