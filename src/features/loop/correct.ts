import { locationIn } from "../../adapters/git/repository.ts";
import type { App } from "../../app/app.ts";
import type { RunRecord } from "../../kernel/engine.ts";
import { InputError } from "../../kernel/errors.ts";
import type { Row } from "./machine/definition.ts";
import { loopState } from "./record.ts";
import { typedIn } from "./start.ts";

/** By row, the commands that a person has typed in place of the loop's own. */
export async function correctedRows(
  app: App,
  record: RunRecord,
  typed: readonly string[],
): Promise<Record<string, string>> {
  const { definition, site } = loopState(record).params;
  const { dir } = await locationIn(site.repo, app.cwd, app.env);
  return Object.fromEntries(
    typed.map((words) => {
      const [row, command] = rowAndCommand(definition.rows, words, typed.length === 1);
      if (command.trim() === "")
        throw new InputError("usage", `That gives ${row} no command. Give one that can fail.`);
      return [row, typedIn(dir, command)];
    }),
  );
}

/** A misspelt row is refused. A shell would take it for setting a variable, and that always passes. */
function rowAndCommand(rows: readonly Row[], words: string, isAlone: boolean): [string, string] {
  const named = rows.find(({ name }) => words.startsWith(`${name}=`));
  if (named) return [named.name, words.slice(named.name.length + 1)];
  const [only, another] = rows;
  if (only && !another && isAlone && !/^\s*[\w-]+=/.test(words)) return [only.name, words];
  const names = rows.map(({ name }) => name).join(", ");
  throw new InputError(
    "usage",
    `Say which command that replaces, as in "${only?.name}=npm test". The loop's rows are ${names}.`,
  );
}
