import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { lines, noteCodes, scratch, stepNames, write } from "../support/scratch.ts";

const script = (path, body) => write(path, `#!/bin/sh\n${body}\n`, 0o755);
const hook = (s, name, body) => script(join(s.repo, ".git/hooks", name), body);

test("snapshots need no signer; a signer that blocks keeps the work; the shipped commit is signed", async () => {
  const s = scratch({ config: { timeouts: { commit: "3s" } } });
  const signer = join(s.dir, "signer");
  script(signer, 'echo asked >> "$SCRATCH/signer.log"; sleep 9999');
  s.git("config", "commit.gpgsign", "true");
  s.git("config", "gpg.program", signer);
  const run = await s.do();
  expect(run).toMatchObject({
    code: 3,
    reason: { code: "signing_timeout" },
    change: { progress: { ship: "active" } },
  });
  expect(lines(join(s.dir, "signer.log"))).toHaveLength(1);
  expect(s.git("show", `refs/drover/${run.id}/snapshot:greeting.txt`)).toBe("hello");

  const signature = "-----BEGIN PGP SIGNATURE-----\\n\\nsigned\\n-----END PGP SIGNATURE-----\\n";
  script(
    signer,
    `cat > /dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; printf -- '${signature}'`,
  );
  expect((await s.run("resume", run.id)).status).toBe("succeeded");
  expect(s.git("cat-file", "commit", run.branch)).toContain("gpgsig -----BEGIN");
  expect(s.calls()).toHaveLength(4);
});

test("a commit hook's refusal goes to repair, and the repair is proved and reviewed", async () => {
  const s = scratch({
    agent: { apply: (t) => t.apply(t.prompt.includes("no shouting") ? "hello\n" : "HELLO\n") },
  });
  hook(
    s,
    "pre-commit",
    'echo ran >> "$SCRATCH/hook.log"; if git diff --cached | grep -q HELLO; then echo no shouting; exit 1; fi',
  );
  const run = await s.do();
  expect(stepNames(run).slice(-5)).toEqual(["ship", "apply", "proof", "review", "ship"]);
  expect([s.shipped(run, "greeting.txt"), lines(join(s.dir, "hook.log")).length]).toEqual([
    "hello",
    2,
  ]);
});

test("a commit hook that always refuses ends the change within its bound", async () => {
  const s = scratch({ config: { pipeline: { max_repairs: 1 } } });
  hook(s, "pre-commit", "echo never; exit 9");
  expect(await s.do()).toMatchObject({
    code: 1,
    reason: { code: "commit_rejected" },
    change: { commit: null },
  });
  expect(s.calls("apply")).toHaveLength(2);
});

test("a commit hook that hangs keeps the work", async () => {
  const s = scratch({ config: { timeouts: { commit: "300ms" } } });
  hook(s, "pre-commit", "sleep 9999");
  expect(await s.do()).toMatchObject({ code: 3, reason: { code: "commit_timeout" } });
});

test("a commit that a hook rewrote is proved again, and is no success if it fails", async () => {
  const s = scratch({ config: { pipeline: { max_repairs: 0 } } });
  hook(s, "pre-commit", "echo tidy >> greeting.txt; git add greeting.txt");
  const run = await s.do();
  expect(stepNames(run).slice(-2)).toEqual(["ship", "proof"]);
  expect(run.change.proof).toMatchObject({
    commit: s.git("rev-parse", run.branch),
    verdict: "proven",
  });

  hook(s, "pre-commit", "touch broken; git add broken");
  expect(await s.do()).toMatchObject({ code: 1, reason: { code: "check_failed" } });
});

test("shipping again replaces Drover's own commit, and never a person's", async () => {
  const s = scratch({ agent: { apply: (t) => t.apply(`version ${t.n}`) } });
  const { id, branch } = await s.do();
  const again = async () => (await s.run("change", "reset", id, "apply")) && s.run("resume", id);
  expect(s.shipped(await again(), "greeting.txt")).toBe("version 2");
  expect(s.git("rev-list", "--count", `main..${branch}`)).toBe("1");

  s.git("switch", "--quiet", branch);
  expect((await again()).reason.code).toBe("branch_in_use");
  const mine = s.commit({ "mine.txt": "" });
  expect((await s.run("resume", id)).reason.code).toBe("branch_moved");
  expect(s.git("rev-parse", branch)).toBe(mine);
});

test("with no git identity the commit is Drover's, and Drover says so", async () => {
  const s = scratch();
  rmSync(join(s.env.HOME, ".gitconfig"));
  s.git("config", "user.useConfigOnly", "true");
  const run = await s.do();
  expect([s.git("log", "-1", "--format=%an", run.branch), noteCodes(run)]).toEqual([
    "Drover",
    ["no_git_identity"],
  ]);
});
