import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch, write } from "../support/scratch.ts";
import { serve } from "../support/served.ts";
import { openPage, seriousProblems } from "./browser.ts";
import { NODES, START } from "./loop-agents.ts";

const FOR_TERMINAL = /drover [a-z]|\s--[a-z]/;

const button = (page, name) => page.getByRole("button", { name, exact: true });

/** Opens the page of a run that waits, and gives its text. */
async function visit(page, server, id) {
  await page.goto(server.link);
  await page.locator(".reason").first().waitFor();
  expect(await page.locator("main").innerText()).not.toMatch(FOR_TERMINAL);
  await page.goto(`${server.url}/#/runs/${id}`);
  await page.locator(".standing .reason").waitFor();
  expect(await seriousProblems(page)).toEqual([]);
  return page.locator("main").innerText();
}

test("a remedy is a button where the page can do it, and plain words where it cannot", async (context) => {
  const s = scratch({ files: { ".gitignore": ".env\n" }, config: { setup: "test -e .env" } });
  write(join(s.repo, ".env"), "PORT=1\n");
  const { id } = await s.do();
  const server = await serve(s);
  const page = await openPage(context, server);
  const text = await visit(page, server, id);
  expect(text).not.toMatch(FOR_TERMINAL);
  expect(text).toContain("Only in a terminal: have those files copied; name another set-up.");

  await s.text("config", "set", "worktree.copy", '[".env"]');
  await button(page, "Resume with the config as it is now").click();
  await server.reaches(id, ({ status }) => status === "succeeded");
  await server.rests(id);
  await server.stop();
});

test("a loop's misspelt command is corrected from its page", async (context) => {
  const s = scratch({ agent: NODES, data: ["goal"] });
  const { id } = await s.run(...START.with(4, "tset -e goal"));
  const server = await serve(s);
  const page = await openPage(context, server);
  expect(await visit(page, server, id)).not.toMatch(FOR_TERMINAL);

  await button(page, "Correct the command…").click();
  const command = page.getByLabel("What must pass for verify");
  expect(await command.inputValue()).toBe("tset -e goal");
  await command.fill("test -e goal");
  await button(page, "Correct it and resume").click();
  const { loop } = await server.reaches(id, ({ status }) => status === "succeeded");
  expect(loop.rows).toMatchObject([{ verify: "test -e goal" }]);
  await server.rests(id);
  await server.stop();
});
