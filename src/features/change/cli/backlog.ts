import { requireRepository } from "../../../adapters/git/repository.ts";
import { openApp } from "../../../app/open.ts";
import { EXIT, type Invocation } from "../../../cli/invocation.ts";
import { safe } from "../../../cli/render/style.ts";
import { wordsOrStdin } from "../../../cli/stdin.ts";
import { InputError } from "../../../kernel/errors.ts";
import { clip } from "../../../kernel/text.ts";
import { addToBacklog, backlogFile, readBacklog, tickBacklog } from "../backlog.ts";

const rootOf = async ({ cwd, env }: Invocation): Promise<string> =>
  (await requireRepository(cwd, env)).root;

export async function list(invocation: Invocation, flags: { all?: boolean }): Promise<number> {
  const root = await rootOf(invocation);
  const items = readBacklog(root).filter(({ done }) => flags.all || !done);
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

export async function add(invocation: Invocation, words: string[]): Promise<number> {
  const [root, text] = [await rootOf(invocation), (await wordsOrStdin(words)).join(" ")];
  const item = await openApp(invocation).exclusively(`backlog:${root}`, () =>
    addToBacklog(root, text),
  );
  invocation.print(item, () => [`Added. \`drover do ${item.id}\` takes it up.`]);
  return EXIT.succeeded;
}

export async function done(invocation: Invocation, id: string): Promise<number> {
  const root = await rootOf(invocation);
  if (!(await openApp(invocation).exclusively(`backlog:${root}`, () => tickBacklog(root, id))))
    throw new InputError(
      "unknown_item",
      `The backlog has no item ${id}. \`drover backlog\` lists them.`,
    );
  invocation.print({ id, done: true }, () => ["Ticked."]);
  return EXIT.succeeded;
}
