import { ticked } from "../../../kernel/text.ts";
import { dropped } from "../languages/faults.ts";
import { definedBy, wordsOf } from "../languages/names.ts";
import type { Node } from "../languages/node.ts";
import { insert } from "../languages/splice.ts";
import type { ChangedFile } from "./changed.ts";
import {
  type Candidate,
  goneWhole,
  has,
  isLayout,
  isToken,
  nodesOf,
  type ParsedFile,
  rangeOf,
  undone,
  within,
} from "./hunks.ts";
import { type Rewired, rewired } from "./wiring.ts";

// Faults for what a change removes or rewires in a file of code, which leaves no new code to break.

export function asides(file: ParsedFile, all: readonly ChangedFile[]): Candidate[] {
  const isKept = (text: string): boolean => all.some(({ after }) => after.includes(text));
  return [...undoneWhole(file, rewired(file, all), isKept), ...putBack(file, isKept)];
}

/** For the hunks that rewire names, or only delete definitions that something may still use. */
function undoneWhole(
  file: ParsedFile,
  { lost, loaded }: Rewired,
  isKept: (text: string) => boolean,
): Candidate[] {
  const { faults } = file.now.language;
  const [old, current] = [nodesOf(file.was).filter(isToken), nodesOf(file.now).filter(isToken)];
  const left = wordsOf(file.after);
  const mayBeMissed = (definition: Node | undefined): boolean => {
    if (!definition || isKept(definition.text)) return false;
    const name = definedBy(definition);
    return left.has(name) || (faults.isPublic(definition, name) && !file.dead?.has(name));
  };
  const hunks = file.hunks.filter(({ before, after }) => {
    if (within(lost, before).length > 0) return true;
    if (within(current, after).length > 0) return false;
    const gone = within(old, before).filter((it) => !isLayout(it));
    const wholes = new Set(gone.map((it) => goneWhole(it, before, faults)));
    return !wholes.has(undefined) && [...wholes].some(mayBeMissed);
  });
  return [
    ...hunks.map((hunk) => undone(file, hunk)),
    ...loaded.map((node) => ({ ...dropped(node, ""), line: node.line })),
  ].map((it) => ({ ...it, nodes: [], undoes: true, isAside: true, standsAlone: true }));
}

/**
 * A call, a guard or a function that goes in a hunk that also brings code. Undoing that hunk would be
 * caught for the sake of the new code, so each of these is put back by itself.
 */
function putBack(file: ParsedFile, isKept: (text: string) => boolean): Candidate[] {
  const { faults } = file.now.language;
  const old = nodesOf(file.was).filter(({ isNamed }) => isNamed);
  const current = nodesOf(file.now).filter(isToken);
  const left = wordsOf(file.after);
  return file.hunks.flatMap(({ before, after }) => {
    const gained = new Set(within(current, after).map(({ text }) => text));
    const isDropped = (node: Node): boolean => {
      if (faults.isFunction(node)) {
        const name = node.child("name")?.text;
        if (!name || left.has(name) || file.dead?.has(name)) return false;
        if (node.closest(faults.isFunction)) return false;
        const whole = node.parent?.type === "export_statement" ? node.parent : node;
        return faults.isPublic(whole, name) && !isKept(node.child("body")?.text ?? "");
      }
      const owner = node.closest(faults.isFunction);
      if (!owner || has(before, owner.line) || !has(before, node.endLine)) return false;
      if (node.closest((it) => it.type.endsWith("_statement") && has(before, it.line)))
        return false;
      if (/^if_/.test(node.type)) return !gained.has("if") && !isKept(node.text);
      const callee = node.type === "expression_statement" && /(\w+)\(/.exec(node.text)?.[1];
      const isCall = /^(call|await)/.test(node.parts[0]?.type ?? "");
      return Boolean(callee && isCall && !gained.has(callee) && !isKept(node.text));
    };
    const lost = gained.size > 0 ? old.filter((it) => has(before, it.line) && isDropped(it)) : [];
    return lost.map((node) => {
      const lines = rangeOf(file.before, { from: node.line, length: node.endLine - node.line + 1 });
      const text = file.before.slice(lines.start, lines.end);
      return {
        ...{ line: after.from, nodes: [], undoes: true, isAside: true },
        words: `${ticked(text.trim().split("\n")[0] ?? "")} can be put back`,
        splice: insert(rangeOf(file.after, after).start, text),
        standsAlone: faults.isFunction(node),
      };
    });
  });
}
