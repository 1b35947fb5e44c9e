import type { Edit } from "../edits.ts";

const MAKEFILE = /(^|\/)(GNUmakefile|[Mm]akefile)$/;

const RULE = /^([\w./-]+) *:(?!:?=)(.*)((?:\n[ \t].*)*)/gm;

/** What a Makefile or a justfile runs for some targets, with what they depend on first. */
export function recipesOf(
  file: string,
  targets: readonly string[],
  seen = new Set<string>(),
): string[] {
  const rules = [...file.matchAll(RULE)];
  return targets.flatMap((target) => {
    const [, , needs = "", recipe = ""] = rules.find(([, name]) => name === target) ?? [];
    if (seen.has(target)) return [];
    seen.add(target);
    return [...recipesOf(file, needs.split(/\s+/), seen), recipe];
  });
}

/** Whether a Makefile differs only in rules that neither the checks nor the rest of it name. */
export function leavesTargets(
  { path, before, after }: Edit,
  runs: (target: string) => boolean,
): boolean {
  if (!MAKEFILE.test(path) || before === null || after === null) return false;
  return inUse(before, runs) === inUse(after, runs);
}

function inUse(file: string, runs: (target: string) => boolean): string {
  const text = file.replace(/^#.*\n/gm, "");
  const named = text.replace(/^\.PHONY *:.*/gm, "");
  // The first rule is what a bare `make` runs.
  const [first] = [...named.matchAll(RULE)].map(([, name]) => name);
  // A recipe reaches another rule only by starting `make` again.
  const words = named
    .replace(/\\\n/g, " ")
    .replace(/^\t(?!.*(make|\$[({])).*/gim, "")
    .replace(/^[\w./-]+ *:/gm, "")
    .split(/[^\w./-]+/);
  // A name that is put together, or a file's, may be reached without being written out.
  const isComputed = /^[^\t=\n]*:(?!:?=).*(%|\$[({](add|pat|subst|foreach|\w+:))/m.test(named);
  const matters = (name: string): boolean =>
    name === first || runs(name) || words.includes(name) || /[./]/.test(name) || isComputed;
  return text
    .replace(/^(\.PHONY *:)(.*)/gm, (_, head: string, names: string) => {
      const kept = names.split(/\s+/).filter((name) => name !== "" && matters(name));
      return kept.length > 0 ? head + kept.join(" ") : "";
    })
    .replace(RULE, (rule, name: string) => (matters(name) || /\$[({]eval/.test(rule) ? rule : ""))
    .replace(/\n+/g, "\n")
    .trim();
}
