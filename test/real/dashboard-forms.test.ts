import { expect, test } from "vitest";
import { scratch } from "../support/scratch.ts";
import { serve } from "../support/served.ts";
import { button, openPage, seriousProblems } from "./browser.ts";

test("a form whose reply is lost, or that is filled in wrongly, does only what was meant", async (context) => {
  const s = scratch({
    agent: { apply: (t) => t.write("greeting.txt", "hello\n") },
    config: { budget: { run: { turns: 1 } } },
  });
  const server = await serve(s);
  const { api } = server;
  const page = await openPage(context, server);
  async function alert(words) {
    const dialog = page.getByRole("dialog");
    await dialog.getByRole("alert").getByText(words).waitFor();
    // It takes no further press until the page has been read again.
    await dialog.locator("[aria-busy=true]").waitFor({ state: "detached" });
  }
  await page.goto(server.link);

  await button(page, "New change").click();
  const request = page.getByLabel("What should change?");
  await request.fill("Add a");
  const lose = async (route) => {
    await route.fetch();
    await route.abort();
  };
  await page.route("**/api/queue/add", lose, { times: 1 });
  await button(page, "Add to the queue").click();
  await alert("not answering");
  // The words come back after a reload, and are still the same request.
  await page.reload();
  await button(page, "New change").click();
  await button(page, "Add to the queue").click();
  await page.getByText("The queue has not been started.").waitFor();
  const { queue, changes } = await api.queue.get();
  expect(changes).toHaveLength(1);

  await api.queue.stop();
  await server.rests(queue.id);
  await button(page, "New change").click();
  await request.fill("Add b");
  await request.evaluate((box) => {
    const clipboardData = new DataTransfer();
    for (const name of ["kept.log", "gone.log"]) clipboardData.items.add(new File(["Oh."], name));
    box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  });
  await button(page, "Remove gone.log").click();
  await page.route("**/api/queue/add", lose, { times: 1 });
  await button(page, "Add to the queue").click();
  await alert("not answering");
  const [pasted] = (await api.queue.get()).changes;
  expect(pasted.change.attachments).toEqual([{ name: "kept.log", bytes: 3, image: null }]);
  await request.fill("Add b, please");
  await button(page, "Add to the queue").click();
  await alert("already taken as it was first sent");
  await page.keyboard.press("Escape");
  await page.getByRole("link", { name: "1. Add b", exact: true }).waitFor();
  await page.locator(".other-queue a").click();
  await page.getByRole("link", { name: "1. Add a", exact: true }).waitFor();
  await api.queue.stop();
  await server.rests((await api.queue.get()).queue.id);
  for (const { id } of (await api.runs({ kind: "change" })).runs) await api.cancel(id);

  const { id } = await api.start({ kind: "change", text: "Add a greeting", lane: "quick" });
  await page.goto(`${server.url}/#/`);
  await button(page, "Raise the budget…").click();
  const raise = async (limit) => {
    await page.getByLabel("New limit").fill(limit);
    await button(page, "Raise it and resume").click();
  };
  await raise("usd=80");
  await alert("The limit that is spent is turns");
  await raise("1");
  await alert("no higher than what is already used, which is 1 turn");
  expect(await seriousProblems(page)).toEqual([]);
  await raise("9");
  await button(page, "Merge…").waitFor();
  expect(await page.getByText("Nothing needs you.").count()).toBe(0);

  await page.goto(`${server.url}/#/stats`);
  await page.getByRole("row", { name: /^mine \d unknown unknown$/ }).waitFor();
  await server.rests(id);

  s.commit({
    "greet.dot":
      'digraph G { goal="Greet {{ inputs.who }}" start [shape=Mdiamond] exit [shape=Msquare] start -> exit }',
  });
  await button(page, "New change").click();
  await button(page, "Workflow").click();
  await page.getByLabel("Its file, folder or name").fill("greet.dot");
  await page.getByText("Options").click();
  await page.getByLabel("Inputs").fill("who = a=b");
  await button(page, "Start now").click();
  await page.getByRole("heading", { name: "Greet a=b" }).waitFor();
  await server.rests((await api.runs({ kind: "workflow" })).runs[0].id);
  await server.stop();
});
