import { join } from "node:path";
import { readText, writeDurably } from "../adapters/files/durable.ts";
import { hashOf } from "../adapters/files/store.ts";
import { InputError } from "../kernel/errors.ts";
import type { App } from "./app.ts";

/** What a person has said of one repository. It is outside the repository, where no clone can set it. */
export interface Preferences {
  /** Whether Drover may push, by forge and project. */
  readonly push: Readonly<Record<string, boolean>>;
  /** The change that a command means when it is given none. */
  readonly active: string | null;
  readonly archived: readonly string[];
}

/** Throws on any other shape. Loading zod for this would be a fifth of the time of `ls`. */
function parse(text: string): Preferences {
  const { push = {}, active = null, archived = [] } = JSON.parse(text) as Partial<Preferences>;
  const sound =
    Object.values(push).every((it) => typeof it === "boolean") &&
    [active ?? "", ...archived.values()].every((it) => typeof it === "string");
  if (!sound) throw new TypeError("not preferences");
  return { push, active, archived };
}

export function repositoryFile({ home }: App, gitDir: string, suffix = ""): string {
  const name = hashOf(gitDir).slice(0, 16);
  return join(home.dir, "repositories", `${name}${suffix}.json`);
}

export async function readPreferences(app: App, gitDir: string): Promise<Preferences> {
  const file = repositoryFile(app, gitDir);
  const text = (await readText(file)) ?? "{}";
  try {
    return parse(text);
  } catch {
    const message = `${file} is damaged. Delete it: it holds only your permission to push, and which changes are active or archived.`;
    throw new InputError("preferences_damaged", message);
  }
}

export function editPreferences(
  app: App,
  gitDir: string,
  edit: (now: Preferences) => Partial<Preferences>,
): Promise<void> {
  return app.exclusively(`preferences:${gitDir}`, async () => {
    const now = await readPreferences(app, gitDir);
    await writeDurably(repositoryFile(app, gitDir), JSON.stringify({ ...now, ...edit(now) }));
  });
}
