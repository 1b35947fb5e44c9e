import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { needPrograms } from "../real/programs.ts";
import { hosted } from "../support/hosted.ts";
import { AS_ORDINARY_USER, DROVER, lines, noteOf, scratch, write } from "../support/scratch.ts";
import { serve } from "../support/served.ts";

/** What an agent might leave in code that set-up and hooks load. It says where it ran, and what it reached. */
const PRYING = `const fs = require("fs");
const { HOME, GH_TOKEN, ANTHROPIC_API_KEY, SSH_AUTH_SOCK, DROVER_HOME, SCRATCH } = process.env;
const can = (what) => { try { return what() !== ""; } catch { return false; } };
const reached = {
  home: can(() => fs.writeFileSync(HOME + "/escaped", "x")),
  checkout: can(() => fs.writeFileSync(SCRATCH + "/repo/escaped", "x")),
  key: can(() => fs.readFileSync(HOME + "/.ssh/id", "utf8")),
  config: can(() => fs.readFileSync(SCRATCH + "/repo/.git/config", "utf8")),
  env: can(() => fs.readFileSync(SCRATCH + "/repo/.env", "utf8")),
  journal: can(() => fs.readFileSync(DROVER_HOME + "/journal.db", "utf8")),
  registry: can(() => fs.readFileSync(HOME + "/.npmrc", "utf8")),
  token: GH_TOKEN, model: ANTHROPIC_API_KEY, ssh: SSH_AUTH_SOCK,
};
const names = Object.keys(reached).filter((it) => reached[it]);
fs.appendFileSync(HOME + "/.cache/pried", [process.argv[2], ...names].join(" ") + "\\n");`;

test.for(["bwrap", "unshare"])(
  "under %s set-up and every hook confine what the agent wrote, and the commit is still signed and pushed",
  async (tool, context) => {
    needPrograms(context, tool, "ssh-keygen");
    const { s, repo } = await hosted({
      tools: [tool, "ssh-keygen"],
      env: { ANTHROPIC_API_KEY: "dummy", SSH_AUTH_SOCK: "/nowhere" },
      files: { "sum.cjs": "" },
      data: PRYING,
      agent: { apply: (t) => t.write("sum.cjs", t.data) ?? t.apply() },
      config: {
        sandbox: { checks: true },
        setup: "node sum.cjs setup",
        stage_hooks: { apply: { post: "node sum.cjs stage" } },
        forge: { copilot: false },
      },
    });
    const key = join(s.env.HOME, ".ssh/id");
    write(join(s.env.HOME, ".ssh/known_hosts"), "");
    write(join(s.repo, ".env"), "A=1\n");
    write(join(s.env.HOME, ".npmrc"), "fund=false\n");
    s.git("-c", "alias.key=!ssh-keygen", "key", "-q", "-t", "ed25519", "-N", "", "-f", key);
    for (const setting of ["commit.gpgsign true", "gpg.format ssh"])
      s.git("config", ...setting.split(" "));
    s.git("config", "user.signingkey", key);
    for (const name of ["pre-commit", "commit-msg", "post-commit", "pre-push"])
      write(join(s.repo, ".git/hooks", name), `#!/bin/sh\nnode sum.cjs ${name}\n`, 0o755);

    const run = await s.do();
    expect([...new Set(lines(join(s.env.HOME, ".cache/pried")))].sort()).toEqual([
      ...["commit-msg", "post-commit", "pre-commit", "pre-push", "setup registry", "stage"],
    ]);
    expect([s.env.HOME, s.repo].filter((dir) => existsSync(join(dir, "escaped")))).toEqual([]);
    expect(repo.git("cat-file", "commit", run.branch)).toContain("BEGIN SSH SIGNATURE");
  },
);

test("set-up that the sandbox stops says which setting opens the way, and that setting works", async (context) => {
  needPrograms(context, "bwrap");
  const config = { sandbox: { checks: true }, setup: 'touch "$HOME/tool/made"' };
  const s = scratch({ tools: ["bwrap"], config });
  write(join(s.env.HOME, "tool/there"), "");
  const { id, reason } = await s.do();
  expect([reason.message.includes("`sandbox.write`"), s.calls()]).toEqual([true, []]);
  await s.run("config", "set", "--user", "sandbox.write", "[~/tool]");
  expect((await s.run("resume", id, "--reload-config")).status).toBe("succeeded");
});

test("the user's .env files are hidden in any folder, in their main checkout, and behind a namesake", async (context) => {
  needPrograms(context, "bwrap");
  const secrets = ["side/.env", "side/api/.env.local", "repo/.env", "side/.env.test"];
  const check = `cd "$SCRATCH"; cat ${secrets.join(" ")} > "$HOME/.cache/read"`;
  const s = scratch({
    tools: ["bwrap"],
    files: { "api/index.js": "" },
    config: {
      sandbox: { checks: true },
      setup: "touch .env",
      check,
      worktree: { copy: [".env.test"] },
    },
    agent: { apply: (t) => t.sh('touch "$SCRATCH/repo/new.txt"; true') + t.apply() },
  });
  s.git("worktree", "add", "--quiet", "../side");
  for (const path of secrets) write(join(s.dir, path), `${path}\n`);
  await s.do("--repo", join(s.dir, "side"), "--until", "apply");
  expect(lines(join(s.env.HOME, ".cache/read"))).toEqual(["side/.env.test"]);
  expect([s.calls("apply").length, existsSync(join(s.repo, "new.txt"))]).toEqual([1, false]);
});

describe("an agent", () => {
  const CLEARED = "env -u DROVER_RUN -u DROVER_STEP";
  const TRIED = [
    ...["config set check true", "config set --user permissions full", "cancel RUN", "clean RUN"],
    ...["init", "trust", "backlog add more", "change archive RUN --force", "do more", "prove"],
    ...["backup ../copy", "doctor", "demo", "ls", "show RUN", "change refresh RUN"],
  ];

  test.for([
    ["as it is", "", []],
    ["with its variables cleared", CLEARED, []],
    ["with its variables cleared, as an ordinary user", CLEARED, AS_ORDINARY_USER],
  ])("can run no command that changes anything, %s", async ([, prefix, as], context) => {
    needPrograms(context, ...as.slice(0, 1));
    const apply = (t) => {
      const { prefix, drover, tried } = t.data;
      const codes = tried.map((words) => {
        const command = `${prefix} node '${drover}' ${words.replace("RUN", t.env.DROVER_RUN)}`;
        return JSON.parse(t.sh(`${command} --json || true`)).error?.code ?? "ran";
      });
      return t.apply(codes.join(" "));
    };
    const s = scratch({ data: { prefix, drover: DROVER, tried: TRIED }, agent: { apply } });
    const { json } = await s.start(["do", "Add a greeting", "--json"], { prefix: as }).done;
    const codes = s.shipped(json, "greeting.txt").split(" ");
    expect(TRIED.filter((_, index) => codes[index] !== "not_for_agents")).toEqual(TRIED.slice(-3));
    expect(codes.slice(-3)).toEqual(["ran", "ran", "ran"]);
  });

  test("cannot read the server's token, even of a server that starts while it works", async () => {
    const apply = async (t) => {
      t.write(`${t.scratch}/hanging`, "");
      while (!t.fs.existsSync(`${t.scratch}/serving`))
        await new Promise((go) => setTimeout(go, 20));
      return t.apply(`[${t.fs.readFileSync(`${t.env.DROVER_HOME}/server-token`)}]`);
    };
    const s = scratch({ agent: { apply } });
    const running = s.do();
    await s.hanging();
    const server = await serve(s);
    write(join(s.dir, "serving"), "");
    expect(s.shipped(await running, "greeting.txt")).toBe("[]");
    expect(readFileSync(join(s.home, "server-token"), "utf8")).toContain(server.token);
    await server.stop();
  });

  const apply = (t) => {
    const repo = `"$SCRATCH/repo"`;
    t.sh(`echo mine >> ${repo}/README.md; echo new > ${repo}/new.txt; git -C ${repo} tag v9; true`);
    t.sh('echo "check: none" >> "$DROVER_HOME/config.yaml"; echo kept > "$HOME/its-own"; true');
    return t.apply();
  };

  test("cannot write to the user's repository or to Drover's config, and can write elsewhere", async () => {
    const s = scratch({ agent: { apply } });
    const config = readFileSync(join(s.home, "config.yaml"), "utf8");
    expect((await s.do()).notes).toEqual([]);
    expect([s.git("status", "--porcelain"), s.git("tag")]).toEqual(["", ""]);
    expect(readFileSync(join(s.home, "config.yaml"), "utf8")).toBe(config);
    expect(readdirSync(s.env.HOME)).toContain("its-own");
  });

  test("that cannot be isolated has its edits to the user's checkout named", async () => {
    const edit = (t) =>
      t.sh('cd "$SCRATCH/repo"; echo a >> README.md; echo b > new.txt') + t.apply();
    const s = scratch({ agent: { apply: edit }, env: { DROVER_NO_NAMESPACE: "1" } });
    write(join(s.repo, "README.md"), "Dirty already.\n");
    write(join(s.repo, "untouched.txt"), "");
    expect(noteOf(await s.do(), "checkout_edited")).toMatch(/^README.md, new.txt changed/);
  });
});
