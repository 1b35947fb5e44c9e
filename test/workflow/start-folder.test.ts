import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { confine } from "../../src/adapters/agents/confinement.ts";
import { startFolder } from "../../src/adapters/agents/start-folder.ts";
import { scratchDir, write } from "../support/scratch.ts";

test.for([
  [{ driver: "claude" }, ".codex/config.toml", null],
  [{ driver: "api" }, "a/b/.mcp.json", null],
  [{ driver: "claude" }, ".claude/settings.json", "there is .claude/settings.json"],
  [{ driver: "claude" }, "a/b/.mcp.json", "there is a/b/.mcp.json"],
  [{ driver: "codex" }, "a/.codex/config.toml", "there is a/.codex/config.toml"],
  [{ driver: "claude", pane: {} }, "other", "in a pane"],
])("%j, with %s", ([agent, file, whyAtTop]) => {
  const top = scratchDir();
  write(join(top, file), "");
  const { cwd, note } = startFolder(top, { agent, dir: "a/b" });
  expect([cwd, note?.message]).toEqual(
    whyAtTop ? [top, expect.stringContaining(whyAtTop)] : [join(top, "a/b"), undefined],
  );
});

test("a folder that is a link is not started in", () => {
  const top = scratchDir();
  symlinkSync(scratchDir(), join(top, "app"));
  expect(startFolder(top, { agent: { driver: "codex" }, dir: "app" }).cwd).toBe(top);
});

test("from its folder an agent reaches the checkout, and neither git's files nor beyond", () => {
  const top = scratchDir();
  const place = { top, cwd: join(top, "app"), documentsDir: scratchDir() };
  expect(["x", "../x", "../.git/config", "../../x"].map((it) => confine(it, place))).toEqual([
    join(top, "app/x"),
    join(top, "x"),
    null,
    null,
  ]);
});
