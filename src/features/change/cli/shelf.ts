import { openApp } from "../../../app/open.ts";
import { EXIT, type Invocation } from "../../../cli/invocation.ts";
import { command } from "../../../cli/render/fields.ts";
import { safe } from "../../../cli/render/style.ts";
import * as shelf from "../shelf.ts";
import { changeTable } from "./render.ts";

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
