import { ticked } from "../../../../kernel/text.ts";
import type { Finding } from "../../../../steps/finding.ts";
import type { Secrets } from "../../../files/secrets.ts";
import { bearerOf, type Mark } from "../../languages/syntax.ts";
import { excerpts } from "../excerpts.ts";
import { holds, type Outline, type Piece } from "./outline.ts";
import type { Pairs } from "./pairs.ts";
import { subjectOf } from "./wording.ts";

/** The skips and focuses that are new. One that moves with its test is not. */
export function markFindings(
  after: readonly Outline[],
  before: readonly Outline[],
  pairs: Pairs,
  secrets: Secrets,
): Finding[] {
  const unclaimed = new Set(
    before.flatMap((file) =>
      file.marks.map((mark) => ({ mark, file, owner: ownerOf(mark, file) })),
    ),
  );
  return after.flatMap((file) =>
    file.marks.flatMap((mark): Finding[] => {
      const owner = ownerOf(mark, file);
      const old = owner && pairs.get(owner);
      const known = [...unclaimed].find(
        (it) =>
          wordsOf(it.mark) === wordsOf(mark) &&
          (owner ? old && it.owner === old : !it.owner && it.file.path === file.path),
      );
      if (known && unclaimed.delete(known)) return [];
      const { line } = mark.node;
      const isOnFirstLine = old && line === owner.node.line;
      const sides = excerpts(
        isOnFirstLine ? old.file.lines[old.node.line - 1]?.trim() : undefined,
        file.lines[line - 1]?.trim(),
        secrets,
      );
      const isTest = owner?.role === "test";
      const does =
        mark.kind === "focus"
          ? isTest
            ? "is run alone, and the rest are left out"
            : "runs some tests and leaves out the rest"
          : isTest
            ? "is skipped, or expected to fail"
            : "skips tests, or expects them to fail";
      return [
        {
          code: mark.kind === "focus" ? "test_focused" : "test_skipped",
          message: `${isTest ? subjectOf(old ?? owner) : "This line"} ${does}: ${ticked(sides.after ?? "")}.`,
          file: file.path,
          line,
          ...(isTest && { test: (old ?? owner).title }),
          ...sides,
        },
      ];
    }),
  );
}

const wordsOf = ({ node }: Mark): string => node.text.replace(/[\s"'`,]/g, "");

function ownerOf({ node }: Mark, { pieces }: Outline): Piece | undefined {
  const bearer = bearerOf(node);
  return pieces.findLast((it) => holds(it.node, bearer));
}
