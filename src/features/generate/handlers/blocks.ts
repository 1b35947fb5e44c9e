/** A file's new text, or null to delete it. */
export interface Edit {
  readonly path: string;
  readonly text: string | null;
}

export interface Blocks {
  /** Those that are known to be whole. Of two for one path, the later. */
  readonly edits: readonly Edit[];
  /** The paths of the blocks that never ended. */
  readonly unclosed: readonly string[];
  /** The paths that came twice, differently. */
  readonly repeated: readonly string[];
  /** Some block ended that had not begun, so the reply may have lost its start. */
  readonly strayEnd: boolean;
  /** The reply says that it is complete. */
  readonly done: boolean;
}

/** Models indent markers, and set them in bold or as code. */
const MARKER = /^([ \t]*)[*`]*@@@ ?(file|end|delete|done)\b:?(.*)$/is;
const NEEDS_ESCAPE = /^\\*[ \t]*[*`]*@@@/;
const FENCE = /^(`{3,}|~{3,})([\w#+.-]*)\s*$/;

/** Never throws. Whatever stands outside the blocks is prose, and is passed over. */
export function parseBlocks(reply: string): Blocks {
  const edits = new Map<string, string | null>();
  const [unclosed, repeated] = [new Set<string>(), new Set<string>()];
  let open: { path: string; indent: string; lines: string[] } | null = null;
  let [strayEnd, done] = [false, false];
  const keep = (path: string, text: string | null): void => {
    if (edits.has(path) && edits.get(path) !== text) repeated.add(path);
    edits.set(path, text);
    unclosed.delete(path);
  };
  // An earlier version was about to be replaced, so it is not what the model meant either.
  const abandon = (path: string): void => {
    edits.delete(path);
    unclosed.add(path);
  };

  // A last line may have been cut short, and part of a path could name another file.
  const whole = reply
    .replace(/^\uFEFF/, "")
    .trimEnd()
    .split(/\r?\n/);
  if (MARKER.exec(whole.at(-1) ?? "")?.[2]?.toLowerCase() === "delete") whole.pop();
  for (const line of whole) {
    const [, indent = "", word, rest = ""] = MARKER.exec(line) ?? [];
    if (word === undefined) {
      open?.lines.push(line.startsWith(open.indent) ? line.slice(open.indent.length) : line);
      continue;
    }
    const verb = word.toLowerCase();
    if (verb === "end" && open) keep(open.path, textOf(open.path, open.lines));
    else if (verb === "end") strayEnd = true;
    else if (open) abandon(open.path);
    open = verb === "file" ? { path: pathIn(rest), indent, lines: [] } : null;
    if (verb === "delete") keep(pathIn(rest), null);
    done = verb === "done";
  }
  if (open) abandon(open.path);
  return {
    edits: [...edits].map(([path, text]) => ({ path, text })),
    unclosed: [...unclosed],
    repeated: [...repeated],
    strayEnd,
    done,
  };
}

export function formatBlock({ path, text }: Edit): string {
  if (text === null) return `@@@ delete ${path}`;
  const lines = text === "" ? [] : text.replace(/\n$/, "").split("\n");
  const escaped = lines.map((line) => (NEEDS_ESCAPE.test(line) ? `\\${line}` : line));
  return [`@@@ file ${path}`, ...escaped, "@@@ end"].join("\n");
}

function pathIn(rest: string): string {
  return rest
    .slice(0, 1000)
    .replace(/^[\s*`"']+|[\s*`"'@]+$/g, "")
    .replaceAll("\\", "/")
    .replace(/^(\.\/)+/, "")
    .normalize("NFC");
}

function textOf(path: string, lines: readonly string[]): string {
  return unfenced(path, lines)
    .map((line) => `${line.startsWith("\\") && NEEDS_ESCAPE.test(line) ? line.slice(1) : line}\n`)
    .join("");
}

/** A Markdown file may itself begin and end with a fence, so there only one that says so is taken. */
function unfenced(path: string, lines: readonly string[]): readonly string[] {
  const first = lines.findIndex((line) => line.trim() !== "");
  const last = lines.findLastIndex((line) => line.trim() !== "");
  const [, fence, language = ""] = FENCE.exec(lines[first] ?? "") ?? [];
  const wraps = fence !== undefined && last > first && lines[last]?.trim() === fence;
  const isOwn = /\.mdx?$/i.test(path) && !/^(md|markdown)$/i.test(language);
  return wraps && !isOwn ? lines.slice(first + 1, last) : lines;
}
