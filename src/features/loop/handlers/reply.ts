import type { z } from "zod";
import type { Blobs } from "../../../adapters/files/blobs.ts";
import { objectsIn } from "../../../adapters/process/objects.ts";
import { some } from "../../../kernel/text.ts";
import type { Mandate, Writes } from "../machine/contracts.ts";
import { BUILT_IN_EDGES } from "../machine/definition.ts";
import { objections } from "../machine/mandate.ts";
import { CHANNEL_SHAPES, directivesShape, findingsShape, ledgerShape } from "./shapes.ts";

/** Reads a reply as writes to edges. If any part is refused, none of it is written. */
export async function readWrites(
  reply: string,
  mandate: Mandate,
  blobs: Pick<Blobs, "put">,
): Promise<{ writes: Writes } | { problems: string[] }> {
  const edges = Object.keys(mandate.writes);
  const objects = objectsIn(reply);
  const result =
    objects.findLast((it) => edges.some((edge) => Object.hasOwn(it, edge))) ?? objects.at(-1);
  if (!result) return { problems: ["It holds no JSON object"] };
  const problems = Object.keys(result)
    .filter((edge) => !edges.includes(edge))
    .map(
      (edge) =>
        `"${edge}" is not in the write-set of ${mandate.node}, which is: ${some(edges, 20)}`,
    );

  function read<T>(edge: string, shape: z.ZodType<T>): T | undefined {
    if (!result || !edges.includes(edge)) return undefined;
    if (!Object.hasOwn(result, edge)) {
      if (Object.hasOwn(BUILT_IN_EDGES, edge)) problems.push(`"${edge}" is missing`);
      return undefined;
    }
    const { data, error } = shape.safeParse(result[edge]);
    for (const { path, message } of error?.issues ?? [])
      problems.push(`${[edge, ...path].join(".")}: ${message}`);
    return data;
  }

  const others = Object.entries(mandate.writes).flatMap(([edge, type]) => {
    const texts = Object.hasOwn(BUILT_IN_EDGES, edge)
      ? undefined
      : read(edge, CHANNEL_SHAPES[type]);
    return texts ? [[edge, texts] as const] : [];
  });
  const found = read("findings", findingsShape);
  const writes: Writes = {
    ledger: read("ledger", ledgerShape),
    directives: read("directives", directivesShape),
    findings: found && {
      status: found.status,
      answer: found.answer,
      text: await blobs.put(findingsPage(found)),
    },
    others: Object.fromEntries(others),
  };
  problems.push(...objections(mandate, writes));
  return problems.length > 0 ? { problems } : { writes };
}

function findingsPage({
  status,
  answer,
  options,
  recommendation,
}: z.output<typeof findingsShape>): string {
  const row = (cells: readonly string[]): string =>
    `| ${cells.map((it) => it.replaceAll("|", "\\|")).join(" | ")} |`;
  const table = [
    row(["Option", "Fit", "Trade-off", "Evidence"]),
    "|---|---|---|---|",
    ...options.map((it) => row([it.option, it.fit, it.tradeoff, it.evidence])),
  ];
  const parts = [
    `Status: ${status}`,
    answer,
    options.length > 0 && table.join("\n"),
    recommendation && `Recommendation: ${recommendation}`,
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}
