import { count, ticked } from "../../../../kernel/text.ts";
import type { Finding } from "../../../../steps/finding.ts";
import type { Secrets } from "../../../files/secrets.ts";
import type { Node } from "../../languages/node.ts";
import { excerpts } from "../excerpts.ts";
import type { Change } from "./changes.ts";
import type { Outline, Piece } from "./outline.ts";

/** A statement up to this long is shown whole. */
const SHORT_CHARS = 160;

/** One finding for all the changes to one test, or to one thing that tests share. */
export function changeFindings(changes: readonly Change[], secrets: Secrets): Finding[] {
  const groups = new Map<Piece | Node | undefined, Change[]>();
  const owned = new Set(changes.flatMap(({ of, before, after }) => (of ? (after ?? before) : [])));
  for (const change of changes) {
    const node = change.after ?? change.before;
    if (!change.of && owned.has(node)) continue;
    const key = change.of ?? node;
    groups.set(key, [...(groups.get(key) ?? []), change]);
  }
  return [...groups.values()].flatMap((group) => {
    const first = group.find(weakens) ?? group[0];
    const places = new Set(group.map(({ before, after }) => (after ?? before)?.line));
    return first ? finding(first, places.size - 1, secrets) : [];
  });
}

function weakens({ kind, after, now }: Change): boolean {
  if (kind === "bypassed" || kind === "replaced") return true;
  const isEmpty = (node: Node): boolean => now?.syntax.assertions.isAlwaysTrue(node) ?? false;
  return !!after && (isEmpty(after) || after.closest(isEmpty) !== undefined);
}

function finding(change: Change, others: number, secrets: Secrets): Finding {
  const { kind, of, was, now = was } = change;
  const texts = [textOf(change.before, was), textOf(change.after, now)] as const;
  const sides = excerpts(texts[0], texts[1], secrets);
  const [before, after] = [ticked(sides.before ?? ""), ticked(sides.after ?? "")];
  const isDeleted = kind === "lost" && of?.role === "test" && change.before === of.node;
  const what = {
    changed: `is changed: ${before} is now ${after}`,
    lost: isDeleted ? "is deleted" : `loses ${before}`,
    gained: `gains ${after}, which may change what is tested`,
    bypassed: `can now pass without its assertions, through ${after}`,
    replaced: `gains ${after}, which replaces something that was being tested or used`,
  }[kind];
  const more = others > 0 ? `, and differs in ${count(others, "more place")}` : "";
  const node = change.after ?? change.before;
  return {
    code: isDeleted ? "test_deleted" : weakens(change) ? "test_weakened" : "test_changed",
    message: `${subjectOf(of)} ${what}${more}.`,
    file: change.after ? now.path : was.path,
    line: node?.line ?? 1,
    ...(of?.role === "test" && { test: of.title }),
    ...sides,
  };
}

export function subjectOf(piece: Piece | undefined): string {
  if (piece?.file.origin === "doctest")
    return piece.title ? `The doctest of ${ticked(piece.title)}` : "This file's doctest";
  if (piece?.role === "test") return `The test "${piece.title}"`;
  return piece?.name ? `The tests' ${ticked(piece.title)}` : "Existing test code";
}

/** The lines of the node, or of as much of its statement as is short. */
function textOf(node: Node | undefined, { lines }: Outline): string | undefined {
  if (!node) return undefined;
  const linesOf = ({ line, endLine }: Node): string =>
    lines
      .slice(line - 1, endLine)
      .map((it) => it.trim())
      .join(" ");
  const isBody = ({ type, parent }: Node): boolean =>
    !parent || /block$|^(statement|declaration)_list$|^class_body$/.test(type);
  let shown = node;
  while (
    shown.parent &&
    !isBody(shown.parent) &&
    !isBody(shown) &&
    linesOf(shown.parent).length <= SHORT_CHARS
  )
    shown = shown.parent;
  return linesOf(shown);
}
