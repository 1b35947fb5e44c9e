import { createHash } from "node:crypto";
import { join } from "node:path";
import { z } from "zod";
import { readText, writeDurably } from "../../effects/files/durable.ts";
import { InputError } from "../../kernel/errors.ts";
import type { App } from "../app.ts";

const shape = z.object({
  /** Whether Drover may push, by forge and project. */
  push: z.record(z.string(), z.boolean()).default({}),
  /** The change that a command means when it is given none. */
  active: z.string().nullable().default(null),
  archived: z.string().array().default([]),
});

/** What a person has said of one repository. It is outside the repository, where no clone can set it. */
export type Preferences = z.output<typeof shape>;

function fileOf({ home }: App, gitDir: string): string {
  const name = createHash("sha256").update(gitDir).digest("hex").slice(0, 16);
  return join(home.dir, "repositories", `${name}.json`);
}

export async function readPreferences(app: App, gitDir: string): Promise<Preferences> {
  const file = fileOf(app, gitDir);
  const text = (await readText(file)) ?? "{}";
  try {
    return shape.parse(JSON.parse(text));
  } catch {
    const message = `${file} is damaged. Delete it: it holds only your leave to push, and which changes are active or archived.`;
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
    await writeDurably(fileOf(app, gitDir), JSON.stringify({ ...now, ...edit(now) }));
  });
}
