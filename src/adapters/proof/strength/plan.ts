import { readCode } from "../languages/all.ts";
import type { Language } from "../languages/language.ts";
import type { Node } from "../languages/node.ts";
import { type Probeable, withProbes } from "../languages/probed.ts";
import { type Splice, spliced } from "../languages/splice.ts";
import { asides } from "./asides.ts";
import { ofOtherFile, undoneByLines } from "./by-lines.ts";
import type { ChangedFile } from "./changed.ts";
import type { Fault } from "./fault.ts";
import { counter, inCode } from "./in-code.ts";

// The faults that are worth trying in a change, and the probes that tell which of them tests reach.

/** No person writes a deeper tree, and the rules go down it by recursion. */
const MAX_DEPTH = 200;

export interface Plan {
  /** The first fault of every line comes before any line's second. */
  readonly faults: readonly Fault[];
  /** How many files were read for them. */
  readonly files: number;
  /** The functions that changed. */
  readonly names: readonly string[];
  /** The changed files with probes in them, which write to `folder`. */
  probed(folder: string): Map<string, string>;
}

interface Probed extends Probeable {
  readonly ids: Map<Node, number>;
}

export async function planFaults(files: readonly ChangedFile[]): Promise<Plan> {
  const faults: Fault[] = [];
  const names = new Set<string>();
  const probed: Probed[] = [];
  let lastId = 0;
  for (const file of files) {
    const { path, before, after } = file;
    if (file.isAside) {
      faults.push(...ofOtherFile(file));
      continue;
    }
    const [was, now] = [await readCode(path, before), await readCode(path, after)];
    if (!was || !now || [was, now].some(({ root }) => isTooDeep(root))) {
      faults.push(...undoneByLines(file));
      continue;
    }
    const { language, root } = now;
    const ids = new Map<Node, number>();
    probed.push({ path, text: after, root, language, ids });
    const probesOf = (nodes: readonly Node[]): number[] => {
      const { canProbe } = language.probes;
      const sites = nodes.map((node) => (canProbe(node) ? node : node.closest(canProbe)));
      if (sites.includes(undefined)) return [];
      return [...new Set(sites)].flatMap((site) => {
        if (site && !ids.has(site)) ids.set(site, ++lastId);
        return (site && ids.get(site)) ?? [];
      });
    };
    // This one tells whether the file is loaded at all.
    probesOf(root.parts.filter(language.probes.canProbe).slice(-1));
    const parsed = { ...file, was, now };
    for (const candidate of [...inCode(parsed), ...asides(parsed, files)]) {
      const {
        line,
        words,
        splice,
        nodes,
        undoes,
        isAside = false,
        standsAlone = false,
      } = candidate;
      const owners = functionsAround(nodes[0], language);
      for (const name of owners.flatMap(nameOf)) names.add(name);
      faults.push({
        ...{ file: path, line, words, undoes, isAside, standsAlone },
        original: splice ? `\n${language.faults.commented(linesOf(after, splice))}\n` : "",
        probes: probesOf(nodes),
        scope: `${path}:${owners.at(-1)?.line ?? 0}`,
        async text() {
          if (!splice) return null;
          const text = spliced(after, [splice]);
          const isUnsound = !now.hasError && (await readCode(path, text))?.hasError;
          return isUnsound ? null : (language.faults.unchecked?.(text) ?? text);
        },
      });
    }
  }
  return {
    faults: inTurns(faults),
    files: files.filter(({ isAside }) => !isAside).length,
    names: [...names],
    probed: (folder) =>
      new Map(
        probed.flatMap((it) =>
          withProbes(
            it,
            [...it.ids].map(([node, id]) => ({ node, id })),
            { folder },
          ),
        ),
      ),
  };
}

function linesOf(text: string, { start, end }: Splice): string {
  const last = text.indexOf("\n", Math.max(start, end - 1));
  return text.slice(text.slice(0, start).lastIndexOf("\n") + 1, last < 0 ? undefined : last);
}

function isTooDeep(root: Node): boolean {
  let level = [root];
  for (let depth = 0; depth < MAX_DEPTH; depth++) level = level.flatMap(({ children }) => children);
  return level.length > 0;
}

/** From the innermost. */
function functionsAround(node: Node | undefined, language: Language): Node[] {
  const owner = node?.closest(language.faults.isFunction);
  return owner ? [owner, ...functionsAround(owner, language)] : [];
}

const nameOf = (owner: Node): string[] =>
  [(owner.child("name") ?? owner.parent?.child("name"))?.text ?? []].flat();

function inTurns(faults: readonly Fault[]): Fault[] {
  const turnOf = counter<string>();
  return faults
    .map((fault) => ({ fault, onLine: turnOf(`${fault.line} ${fault.file}`) }))
    .map((it) => ({ ...it, inScope: turnOf(`${it.fault.scope} ${it.onLine}`) }))
    .sort((a, b) => a.onLine - b.onLine || a.inScope - b.inScope)
    .map(({ fault }) => fault);
}
