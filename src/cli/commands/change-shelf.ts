import { openApp } from "../../app/app.ts";
import { addToBacklog, backlogFile, readBacklog, tickBacklog } from "../../app/change/backlog.ts";
import * as shelf from "../../app/change/shelf.ts";
import { statsOf } from "../../app/change/stats.ts";
import { requireRepository } from "../../effects/git/repository.ts";
import { InputError } from "../../kernel/errors.ts";
import { clip } from "../../kernel/text.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { changeTable } from "../render/change.ts";
import { command } from "../render/fields.ts";
import { statsLines } from "../render/stats.ts";
import { safe } from "../render/style.ts";
import { wordsOrStdin } from "../stdin.ts";

export async function list(invocation: Invocation, flags: { archived?: boolean }): Promise<number> {
  const changes = await shelf.listChanges(openApp(invocation), flags.archived ?? false);
  invocation.print({ changes }, (style) => changeTable(style, changes));
  return EXIT.succeeded;
}

export async function switchTo(invocation: Invocation, name: string): Promise<number> {
  const change = await shelf.switchTo(openApp(invocation), name);
  invocation.print(change, (style) => [
    safe(`${change.name} is the active change: ${change.title}`),
    ...(change.worktree ? [command(style, "work", change.worktree)] : []),
  ]);
  return EXIT.succeeded;
}

export async function archive(
  invocation: Invocation,
  name: string | undefined,
  flags: { force?: boolean },
): Promise<number> {
  const change = await shelf.archive(openApp(invocation), name, flags.force ?? false);
  invocation.print(change, () => [
    safe(`Archived. \`drover change restore ${change.name}\` brings it back.`),
  ]);
  return EXIT.succeeded;
}

export async function restore(invocation: Invocation, name: string): Promise<number> {
  const change = await shelf.restore(openApp(invocation), name);
  invocation.print(change, () => [safe(`${change.name} is out of the archive.`)]);
  return EXIT.succeeded;
}

export async function stats(
  invocation: Invocation,
  dir: string | undefined,
  flags: { threshold?: number },
): Promise<number> {
  const found = await statsOf(openApp(invocation), dir, flags.threshold);
  invocation.print(found, (style) => statsLines(style, found));
  return EXIT.succeeded;
}

const rootOf = async ({ cwd, env }: Invocation): Promise<string> =>
  (await requireRepository(cwd, env)).root;

export async function backlog(invocation: Invocation, flags: { all?: boolean }): Promise<number> {
  const root = await rootOf(invocation);
  const items = (await readBacklog(root)).filter(({ done }) => flags.all || !done);
  invocation.print({ file: backlogFile(root), items }, (style) =>
    items.length === 0
      ? ['Nothing is waiting. Add to it with `drover backlog add "…"`.']
      : style.table(
          items.map(({ id, done, date, text }) => [
            done ? style.dim(`${id} ✓`) : id,
            style.dim(date ?? ""),
            clip(safe(text), Math.max(30, Math.min(200, style.columns - 22))),
          ]),
        ),
  );
  return EXIT.succeeded;
}

export async function backlogAdd(invocation: Invocation, words: string[]): Promise<number> {
  const [root, text] = [await rootOf(invocation), (await wordsOrStdin(words)).join(" ")];
  const item = await openApp(invocation).exclusively(`backlog:${root}`, () =>
    addToBacklog(root, text),
  );
  invocation.print(item, () => [`Added. \`drover do ${item.id}\` takes it up.`]);
  return EXIT.succeeded;
}

export async function backlogDone(invocation: Invocation, id: string): Promise<number> {
  const root = await rootOf(invocation);
  if (!(await openApp(invocation).exclusively(`backlog:${root}`, () => tickBacklog(root, id))))
    throw new InputError(
      "unknown_item",
      `The backlog has no item ${id}. \`drover backlog\` lists them.`,
    );
  invocation.print({ id, done: true }, () => ["Ticked."]);
  return EXIT.succeeded;
}
