import { remedy } from "../../kernel/remedy.ts";
import { count } from "../../kernel/text.ts";
import type { Finding } from "../../steps/finding.ts";
import { findingKey } from "../../steps/proof.ts";
import { hashOf } from "../files/store.ts";

const MAX_LISTED = 50;

/** Reading and running often find the same thing. A test that is gone need not be said to fail. */
export function distinct(findings: readonly Finding[]): Finding[] {
  const earlier = new Set<string>();
  return findings.filter(({ code, file, line, message }) => {
    const at = (near: number): string =>
      JSON.stringify(line === null ? [file, code, message] : [file, code, line + near]);
    const isGone = earlier.has(`gone ${file}`) && ["test_not_run", "test_skipped"].includes(code);
    const isKnown = isGone || [-1, 0, 1].some((near) => earlier.has(at(near)));
    earlier.add(at(0));
    if (["test_deleted", "test_focused"].includes(code)) earlier.add(`gone ${file}`);
    return !isKnown;
  });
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
