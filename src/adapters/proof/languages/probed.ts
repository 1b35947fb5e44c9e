import type { Language } from "./language.ts";
import type { Node } from "./node.ts";
import type { Probe, Recording } from "./probes.ts";
import { spliced } from "./splice.ts";

export interface Probeable {
  readonly path: string;
  readonly text: string;
  readonly root: Node;
  readonly language: Language;
}

/** By path, the file with its probes, and any that has to lie beside it. */
export function withProbes(
  { path, text, root, language }: Probeable,
  probes: readonly Probe[],
  to: Recording,
): [string, string][] {
  if (probes.length === 0) return [];
  const inOrder = probes.toSorted((a, b) => a.node.start - b.node.start || b.node.end - a.node.end);
  const probed = spliced(text, language.probes.splices(root, inOrder, to));
  const beside = language.probes.beside?.(root, to);
  const own: [string, string] = [path, language.faults.unchecked?.(probed) ?? probed];
  return beside ? [own, [path.replace(/[^/]*$/, beside.name), beside.text]] : [own];
}
