import { remedy } from "../../kernel/remedy.ts";
import { count } from "../../kernel/text.ts";
import type { Finding } from "../../steps/finding.ts";
import { findingKey } from "../../steps/proof.ts";
import { hashOf } from "../files/store.ts";
import { isResultOf, withoutCase } from "./findings/renames.ts";

const MAX_LISTED = 50;

/** What can be said of one test, from what explains the most to what explains the least. */
const OF_A_TEST: readonly string[] = [
  "test_deleted",
  "test_focused",
  "test_skipped",
  "test_weakened",
  "test_changed",
  "base_test_fails",
  "test_not_run",
  "test_flaky",
];

/** Reading and running often find the same thing. A test that is gone need not be said to be left out. */
export function distinct(findings: readonly Finding[]): Finding[] {
  const earlier = new Set<string>();
  const groups: Finding[][] = [];
  const inFile = new Map<string | null, Finding[][]>();
  for (const finding of findings) {
    const { code, file, line, message, test } = finding;
    const others = inFile.get(file) ?? [];
    const group = test === undefined ? undefined : groupOf(finding, others);
    const at = (near: number): string =>
      JSON.stringify(
        line === null || test ? [file, code, message, line] : [file, code, line + near],
      );
    const isGone =
      earlier.has(`gone ${file}`) &&
      !isRead(finding) &&
      ["test_not_run", "test_skipped"].includes(code);
    const isKnown =
      isGone || (isRead(finding) ? [0] : [-1, 0, 1]).some((near) => earlier.has(at(near)));
    earlier.add(at(0));
    if (code === "test_focused" || (code === "test_deleted" && !test)) earlier.add(`gone ${file}`);
    if (group) group.push(finding);
    else if (!isKnown) {
      const own = [finding];
      groups.push(own);
      if (test !== undefined) inFile.set(file, [...others, own]);
    }
  }
  return groups.flatMap(merged);
}

/** It comes from a test's text, and so has the title that is written there. */
const isRead = ({ before, after }: Finding): boolean => (before ?? after) !== undefined;

/** Tests in two suites may share a title, so the nearest is taken, and two edits are never one. */
function groupOf(finding: Finding, groups: readonly Finding[][]): Finding[] | undefined {
  const isEdit = (it: Finding): boolean => isRead(it) && !/skipped|focused/.test(it.code);
  const isOfOne = (other: Finding): boolean => {
    const [name = "", title = ""] = [finding.test, other.test];
    if (!isRead(other)) return withoutCase(name) === withoutCase(title);
    return isRead(finding) ? name === title : isResultOf(name, title);
  };
  const distance = ([first]: readonly Finding[]): number =>
    Math.abs((first?.line ?? 0) - (finding.line ?? 0));
  return groups
    .filter((group) => group[0] && isOfOne(group[0]))
    .filter((group) => !isRead(finding) || group.every((it) => isEdit(it) !== isEdit(finding)))
    .sort((a, b) => distance(a) - distance(b))[0];
}

/** The finding that explains the most, which then tells of the others. */
function merged(group: readonly Finding[]): Finding[] {
  const rank = (it: Finding): number =>
    OF_A_TEST.indexOf(it.code) + (isRead(it) ? 0 : OF_A_TEST.length);
  const [first, ...rest] = group.toSorted((a, b) => rank(a) - rank(b));
  if (!first || rest.length === 0) return [...group];
  const told = rest.filter(
    (it, at) => it.code !== first.code && rest.findIndex(({ code }) => code === it.code) === at,
  );
  const cases = isRead(first) ? 0 : rest.filter(({ code }) => code === first.code).length;
  const sentences = [
    first.message,
    ...(cases > 0 ? [`The same goes for ${count(cases, "more case")} of it.`] : []),
    ...told.map(({ message, test }) =>
      message
        .replace(`The test "${test}"`, "It")
        .replace(/^The test ".*" (?=fails on|ran on|is skipped,|is new,)/s, "It "),
    ),
  ];
  return [
    {
      ...first,
      message: sentences.join(" "),
      ...(told.length > 0 && { also: told.map(({ code }) => code) }),
    },
  ];
}

/** As many as a run keeps: some of every code, and then one that stands for all the rest. */
export function listed(findings: readonly Finding[], run: string): Finding[] {
  if (findings.length <= MAX_LISTED) return [...findings];
  const seen = new Map<string, number>();
  const ranked = findings.map((finding) => {
    const rank = seen.get(finding.code) ?? 0;
    seen.set(finding.code, rank + 1);
    return { finding, rank };
  });
  const fairly = ranked.sort((a, b) => a.rank - b.rank).map(({ finding }) => finding);
  const rest = new Set(fairly.slice(MAX_LISTED - 1));
  const codes = [...new Set([...rest].map(({ code }) => code))].join(", ");
  const digest = hashOf([...rest].map(findingKey).sort().join("\n"));
  return [
    ...findings.filter((it) => !rest.has(it)),
    {
      code: "more_findings",
      message: `And ${count(rest.size, "more finding")} (${codes}).`,
      remedies: [remedy("List them", "get_log", { id: run })],
      file: null,
      line: null,
      unlisted: { count: rest.size, digest },
    },
  ];
}
