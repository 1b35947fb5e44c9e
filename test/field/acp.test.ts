import { join } from "node:path";
import { expect, test } from "vitest";
import { noteOf, ROOT, scratch } from "../support/scratch.ts";

function withAgent(command) {
  const providers = { mine: { driver: "acp", command } };
  return scratch({ config: { providers, permissions: "allowlist", agent: { max_attempts: 1 } } });
}

test("an ACP agent that meets a limit waits, is dismissed, and has its unasked command noted", async () => {
  const ending = JSON.stringify({ error: { code: 429, message: "Later." } });
  const run = await withAgent(["node", join(ROOT, "test/support/acp-agent.cjs"), ending]).do(
    "--no-wait",
  );
  expect(run).toMatchObject({ code: 3, reason: { code: "usage_limit" } });
  expect(noteOf(run, "allowlist_bypassed")).toContain("$ make");
});

test("an ACP agent that tells only its cost is stopped in mid-turn when that passes the budget", async () => {
  const ending = JSON.stringify({ cost: { amount: 60, currency: "USD" } });
  const run = await withAgent(["node", join(ROOT, "test/support/acp-agent.cjs"), ending]).do();
  expect(run).toMatchObject({ code: 3, reason: { code: "budget_spent" }, usage: { costUsd: 60 } });
});

test.each([
  ["echo Hello", "no_result"],
  ["echo Broken >&2; exit 3", "agent_failed"],
])("a program that does not speak ACP (%s) ends as %s", async (script, code) => {
  expect(await withAgent(["sh", "-c", script]).do()).toMatchObject({ code: 1, reason: { code } });
});
