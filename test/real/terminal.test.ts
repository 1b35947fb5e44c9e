import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { hosted } from "../support/hosted.ts";
import { DROVER, scratch, scratchDir } from "../support/scratch.ts";
import { needPrograms } from "./programs.ts";

/** A shell in the scratch repository, on a tmux server that this test owns. */
function terminal(s) {
  const socket = join(scratchDir(onTestFinished, "tmux-"), "socket");
  const env = { ...s.env, LANG: "C.UTF-8", PS1: "$ ", DROVER };
  const tmux = (...args) =>
    execFileSync("tmux", ["-S", socket, "-f", "/dev/null", ...args], {
      env,
      cwd: s.repo,
      encoding: "utf8",
    });
  tmux("new-session", "-d", "-x", "80", "-y", "50", "sh");
  onTestFinished(() => tmux("kill-server"));
  const screen = () => tmux("capture-pane", "-p");
  return {
    screen,
    keys: (...keys) => tmux("send-keys", ...keys),
    shows: (pattern) => vi.waitFor(() => expect(screen()).toMatch(pattern), 30_000),
  };
}

test("a terminal shows the stage, the time and the agent's action, and Ctrl-C leaves it clean", async (context) => {
  needPrograms(context, "tmux");
  const s = scratch({
    tools: ["tmux"],
    agent: { apply: (t) => console.log(`Reading ${"very ".repeat(40)}slowly`) ?? t.hang() },
  });
  const { keys, shows, screen } = terminal(s);
  keys('"$DROVER" do "Add a greeting"; echo "exit $?"', "Enter");
  await shows(
    /apply +\d\.\ds +Reading very .*…\n\n +✓ intake +● apply +○ review.*\n +\d.*cost unknown · Ctrl-C pauses/,
  );
  keys("C-c");
  await shows(/drover resume \w+/);
  expect(screen()).not.toContain("Ctrl-C pauses");
  expect(screen().match(/✓ plan/g)).toHaveLength(1);
  expect((await s.latest()).reason.code).toBe("paused");
});

test("a terminal asks the intake's questions in place", async (context) => {
  needPrograms(context, "tmux");
  const intake = (t) => t.intake(t.prompt.includes("French") ? {} : { scores: "S:1 R:1 A:1 D:1" });
  const { keys, shows } = terminal(scratch({ tools: ["tmux"], agent: { intake } }));
  keys('"$DROVER" do "Add a greeting"; echo "exit $?"', "Enter");
  await shows(/Which language\?.*Decide later/s);
  keys("Enter");
  await shows(/Your answer/);
  keys("French", "Enter");
  await shows(/Ready\..*drover change merge .*exit 0/s);
});

test("a terminal asks once for permission to push, and names the remote", async (context) => {
  needPrograms(context, "tmux");
  const { s, hub, repo } = await hosted({ tools: ["tmux"] });
  await s.drover("config", "unset", "forge.push", "--user");
  const { keys, shows } = terminal(s);
  keys('"$DROVER" do "Add a greeting"; echo "exit $?"', "Enter");
  await shows(new RegExp(`push branches to origin \\(${hub.host}/team/project\\)`));
  keys("y");
  await shows(/Ready\..*pull\/1.*drover change merge.*exit 0/s);
  expect((await s.do()).change.pr).toBe(repo.pulls[1].url);
});

test("a terminal hands an adopted branch's failures back before any agent edits it", async (context) => {
  needPrograms(context, "tmux");
  const agent = {
    apply: (t) => t.sh("rm -f broken") + t.apply(),
    review: (t) => (t.n === 1 ? t.review("It is rude") : t.review()),
  };
  const s = scratch({ tools: ["tmux"], agent });
  const { keys, shows } = terminal(s);
  s.git("switch", "--quiet", "--create", "fails-check");
  s.commit({ broken: "oops" });
  keys('"$DROVER" change adopt; echo "exit $?"', "Enter");
  await shows(/No\s+agent\s+has\s+edited\s+your\s+code.*oops.*--retry.*exit 1/s);

  s.git("switch", "--quiet", "--create", "fails-review", "main");
  s.commit({ "mine.txt": "" });
  keys('"$DROVER" change adopt; echo "exit $?"', "Enter");
  await shows(/no\s+agent\s+has\s+edited\s+your\s+code.*It is rude.*Fix the code/s);
  expect(s.calls("apply")).toEqual([]);
  keys("Enter");
  await shows(/Your answer/);
  keys("Be polite", "Enter");
  await shows(/Ready\..*exit 0/s);
  expect(s.calls("apply").map(({ prompt }) => prompt.includes("Be polite"))).toEqual([true]);
});
