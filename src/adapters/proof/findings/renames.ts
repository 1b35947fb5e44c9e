import { addedLines, type Edit, type NumberedLine, removedLines } from "../edits.ts";
import { SEPARATOR } from "../results/result.ts";

/** A test or a suite with a new title. The results must still show that it runs. */
export interface Rename {
  readonly from: string;
  readonly to: string;
}

const TITLE =
  /(?<=^(?:it|test|describe|suite|context)\((["'`])).+?(?=\1,)|(?<=^(?:async )?(?:def|func|class) )[tT]est\w+|(?<=^(?:async )?fn )\w+(?=\(\))/;

const MAX_RENAMES = 500;

/** The edit as if the base had had the new titles already. */
export function retitled(edit: Edit): { edit: Edit; renames: Rename[] } {
  const [before = [], after = []] = [edit.before, edit.after].map((it) => (it ?? "").split("\n"));
  const titled = (lines: NumberedLine[], all: string[]) =>
    lines
      .filter(({ text }) => TITLE.test(text))
      .slice(0, MAX_RENAMES)
      .map(({ line, text }) => ({
        line,
        title: TITLE.exec(text)?.[0] ?? "",
        rest: `${text.replace(TITLE, "")}\n${all[line]?.trim().replace(TITLE, "")}`,
      }));
  const fresh = titled(addedLines(edit), after);
  const renames = titled(removedLines(edit), before).flatMap((old) => {
    const at = fresh.findIndex(({ rest }) => rest === old.rest);
    const [now] = at < 0 ? [] : fresh.splice(at, 1);
    if (!now) return [];
    before[old.line - 1] = after[now.line - 1] ?? "";
    return { from: old.title, to: now.title };
  });
  return { edit: renames.length > 0 ? { ...edit, before: before.join("\n") } : edit, renames };
}

/** A result's new title, without its suites and modules. Runners put a case's name after it. */
export function titleOf(name: string, renames: readonly Rename[]): string {
  const leaf = name.split(SEPARATOR).at(-1) ?? name;
  const [, bare = leaf, cases = ""] = /^(?:\w+::)*(\w+)([[/].*)?$/.exec(leaf) ?? [];
  const to = (title: string): string | undefined => renames.find(({ from }) => from === title)?.to;
  return to(leaf) ?? (to(bare) ?? bare) + cases;
}
