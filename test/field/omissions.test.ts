import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { noteCodes, noteOf, scratch, write } from "../support/scratch.ts";

// Ways in which work could go missing, or pass for done, without a word.

test("an ignored file that the agent made is named, and clean-up saves it and a changed .env", async () => {
  const apply = (t) =>
    t.sh("mkdir -p src/lib; echo new > src/lib/new.js; echo mine >> .env") + t.apply();
  const config = { worktree: { copy: [".env"] } };
  const s = scratch({ files: { ".gitignore": "lib/\n.env\n" }, agent: { apply }, config });
  write(join(s.repo, ".env"), "theirs\n");
  const run = await s.do();
  expect(noteOf(run, "files_ignored")).toMatch(/: src\/(lib\/)?\.$/);
  const [{ saved, kept }] = (await s.run("clean")).cleaned;
  expect(s.git("show", `${saved}:src/lib/new.js`)).toBe("new");
  expect(readFileSync(join(kept[0].folder, ".env"), "utf8")).toBe("theirs\nmine\n");
});

test("resuming after clean-up goes on from what was saved", async () => {
  const s = scratch();
  const { id, worktree } = await s.do("--until", "apply");
  write(join(worktree, "hand.txt"), "");
  await s.run("clean", id);
  expect(s.changed(await s.run("resume", id))).toEqual(["greeting.txt", "hand.txt"]);
});

test("an edit inside a submodule is no success", async () => {
  const s = scratch({
    tools: ["basename"],
    agent: { apply: (t) => t.sh("echo more >> lib/README.md") + t.apply() },
  });
  s.git("config", "--global", "protocol.file.allow", "always");
  s.git("clone", "--quiet", ".", "../lib");
  s.git("submodule", "--quiet", "add", join(s.dir, "lib"), "lib");
  s.commit({});
  expect((await s.do()).reason.code).toBe("submodule_edited");
  expect((await s.run("clean")).refused).toHaveLength(1);
});

test("what the check leaves behind is not a change", async () => {
  const s = scratch({
    config: { check: "touch .coverage" },
    agent: { apply: (t) => `${t.sh("touch .coverage")}No change needed: done.` },
  });
  expect((await s.do()).reason.code).toBe("no_change_needed");
});

test("a task marked as partial is unfinished", async () => {
  const apply = (t) => t.apply() && t.doc("plan.md", "## Tasks\n- [x] One\n- [~] Two (partial)\n");
  expect((await scratch({ agent: { apply } }).do()).reason.code).toBe("tasks_unfinished");
});

test("the reviewer sees a file that git is told not to diff, and a failed turn's verdict does not count", async () => {
  const review = (t) => (t.n === 1 ? (t.review() ?? process.exit(1)) : "This must not merge.");
  const s = scratch({ files: { ".gitattributes": "*.txt -diff\n" }, agent: { review } });
  expect((await s.do()).reason.code).toBe("missing_result");
  expect(s.calls("review")[0].prompt).toContain("+hello");
});

test("a branch that a person has taken up is never reset", async () => {
  const s = scratch();
  const { id, branch, worktree } = await s.do("--until", "apply");
  rmSync(worktree, { recursive: true });
  s.git("switch", "--quiet", branch);
  const mine = s.commit({ "mine.txt": "" });
  expect((await s.run("resume", id)).reason.code).toBe("branch_moved");
  expect([s.git("rev-parse", branch), s.git("status", "--porcelain")]).toEqual([mine, ""]);
});

test("hooks that live only in the checkout run, without forge tokens, and an edit made meanwhile is reviewed", async () => {
  const s = scratch({
    env: { GITHUB_TOKEN: "dummy" },
    files: { ".gitignore": ".hooks\n" },
    config: { timeouts: { commit: "2s" } },
  });
  const hook = (body) => write(join(s.repo, ".hooks/pre-commit"), `#!/bin/sh\n${body}\n`, 0o755);
  s.git("config", "core.hooksPath", ".hooks");
  hook("sleep 9999");
  const { id, reason, worktree } = await s.do();
  hook('[ -z "$GITHUB_TOKEN" ]');
  write(join(worktree, "greeting.txt"), "mended\n");
  const run = await s.run("resume", id);
  expect([reason.code, s.shipped(run, "greeting.txt"), noteCodes(run)]).toEqual([
    "commit_timeout",
    "mended",
    ["edited_after_review"],
  ]);
});

test("a mistyped hook is mended with --reload-config", async () => {
  const s = scratch({
    files: { ".drover/config.yaml": "stage_hooks: { apply: { post: no-such-program } }" },
  });
  const { id } = await s.do();
  write(join(s.repo, ".drover/config.yaml"), "");
  expect((await s.run("resume", id)).reason.code).toBe("hook_failed");
  expect((await s.run("resume", id, "--reload-config")).status).toBe("succeeded");
});

test("an agent that loses every session is not started without end", async () => {
  const providers = {
    mine: { driver: "claude", command: ["sh", "-c", "echo No conversation found >&2; exit 1"] },
  };
  const run = await scratch({ config: { providers, permissions: "full" } }).do();
  expect([run.status, run.usage.turns]).toEqual(["failed", 4]);
});

test("a suspended owner's place among the agents goes to whoever takes the run", async () => {
  const s = scratch({
    config: { agent: { max_concurrent: 1 } },
    agent: { apply: (t) => (t.n === 1 ? t.hang() : t.apply()) },
  });
  const { child } = s.start(["do", "Add a greeting"]);
  await s.hanging();
  s.suspend(child.pid);
  expect((await s.run("resume", (await s.latest()).id, "--force")).status).toBe("succeeded");
});

test("a sandbox's empty read-only stand-ins are not shipped, even after a turn that ended well", async () => {
  const apply = (t) => {
    for (const name of [".bashrc", ".gitmodules"]) t.fs.writeFileSync(name, "", { mode: 0o444 });
    return t.write(".gitkeep", "") ?? t.apply();
  };
  const s = scratch({ agent: { apply } });
  expect(s.changed(await s.do())).toEqual([".gitkeep", "greeting.txt"]);
});
