import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { noteOf, scratch, write } from "../support/scratch.ts";
import { needPrograms } from "./programs.ts";

const PROBE = `const fs = require("fs");
const { HOME, SCRATCH, DROVER_HOME, TMPDIR, SERVER } = process.env;
const can = (what) => { try { return what() !== ""; } catch { return false; } };
const writes = (path) => can(() => fs.writeFileSync(path, "x"));
const reads = (path) => can(() => fs.readFileSync(path, "utf8"));
const found = {
  checkout: writes("made"), temporary: writes(TMPDIR + "/made"), cache: writes(HOME + "/.cache/made"),
  home: writes(HOME + "/made"), repository: writes(SCRATCH + "/repo/made"), git: writes(SCRATCH + "/repo/.git/made"),
  listed: writes(HOME + "/tool/made"), key: reads(HOME + "/.ssh/id"), login: reads(HOME + "/.netrc"),
  notes: reads(HOME + "/notes/a"), journal: reads(DROVER_HOME + "/journal.db"), tmux: reads(HOME + "/tmux-socket"),
};
const end = (network) => { console.log(Object.keys(found).filter((it) => found[it]).join(" ") + (network ? " network" : "")); process.exit(1); };
require("net").connect(SERVER, "127.0.0.1", () => end(true)).on("error", () => end(false));`;

async function probed(sandbox, tools) {
  const server = createServer((socket) => socket.on("error", () => {}));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close());
  const env = { SERVER: String(server.address().port), TMPDIR: "/tmp" };
  const s = scratch({
    files: { "probe.cjs": PROBE },
    config: { check: "node probe.cjs", sandbox: { checks: true, ...sandbox } },
    tools,
    env,
  });
  Object.assign(s.env, { TMPDIR: s.dir, TMUX: `${s.env.HOME}/tmux-socket,1,0` });
  for (const file of [".ssh/id", ".netrc", "notes/a", "tool/a", ".cache/a", "tmux-socket"])
    write(join(s.env.HOME, file), "text");
  const proof = await s.run("prove");
  return { s, proof, reached: proof.findings[0].message.split("\n").at(-1) };
}

test.for(["bwrap", "unshare"])(
  "under %s a check writes only to its checkout and to caches, and sees no credentials",
  async (tool, context) => {
    needPrograms(context, tool);
    const { s, reached } = await probed({}, [tool]);
    expect(reached).toBe("checkout temporary cache notes network");
    expect(existsSync(join(s.dir, "made"))).toBe(false);
  },
);

test("the config opens a folder, hides another and closes the network", async (context) => {
  needPrograms(context, "bwrap");
  const sandbox = { write: ["~/tool"], hide: ["~/notes"], network: false };
  expect((await probed(sandbox, ["bwrap"])).reached).toBe("checkout temporary cache listed");
});

test.runIf(process.platform === "linux")(
  "with no sandbox the check still runs, and that is said",
  async () => {
    const { proof, reached } = await probed({}, []);
    expect(reached).toContain("home repository git listed key login");
    expect(noteOf(proof, "checks_unconfined")).toContain("bubblewrap");
  },
);
