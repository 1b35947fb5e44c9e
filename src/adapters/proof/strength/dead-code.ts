import { posix } from "node:path";
import { type Code, readCode } from "../languages/all.ts";
import { definedBy, definitionsIn, wordsOf } from "../languages/names.ts";
import type { Node } from "../languages/node.ts";

// Deleted code that nothing could have used. No sensible test would notice if it were put back.

/** Whether any file that is left has one of these words, be it code, a setting or a manual. */
type IsNamed = (words: readonly string[]) => Promise<boolean>;

interface Versions {
  readonly path: string;
  readonly before: string;
  readonly after: string;
}

/** A package's users or a framework find what is in these without the project naming it. */
const USED_FROM_OUTSIDE =
  /(^|\/)(index|main|__\w+__|middleware|route|page|layout|settings|models|admin|urls|\+[\w.]+)\.\w+$|(^|\/)(api|bin|commands|functions|migrations|pages|plugins|routes|scripts)\//;

/** It is used by being there, or under a name of its user's choice. */
const NEEDS_NO_NAME = /^(@|export (default|\*|\{)|(module\.)?exports\b|(def )?__)/;

export async function deadNames(file: Versions, isNamed: IsNamed): Promise<Set<string>> {
  const code = await moduleIn(file);
  const left = wordsOf(file.after);
  const lost = (code ? definitionsIn(code) : [])
    .filter(isUsedByName)
    .map(definedBy)
    .filter((name) => !left.has(name));
  const dead = new Set<string>();
  for (const name of lost) if (!(await isNamed([name]))) dead.add(name);
  return dead;
}

/** For a file that is deleted. */
export async function isDeadFile(file: Versions, isNamed: IsNamed): Promise<boolean> {
  const code = await moduleIn(file);
  if (!code) return false;
  const { root, language } = code;
  const definitions = definitionsIn(code).filter(isUsedByName);
  const isIdle = language.faults.leftOut(root);
  if (!root.parts.every((it) => definitions.includes(it) || isIdle(it))) return false;
  return !(await isNamed([posix.parse(file.path).name, ...definitions.map(definedBy)]));
}

const isUsedByName = (definition: Node): boolean =>
  !NEEDS_NO_NAME.test(definition.text) && definedBy(definition) !== "";

async function moduleIn({ path, before }: Versions): Promise<Code | null> {
  const code = before && !USED_FROM_OUTSIDE.test(path) ? await readCode(path, before) : null;
  return code?.language.syntax.moduleAt && !code.hasError ? code : null;
}
