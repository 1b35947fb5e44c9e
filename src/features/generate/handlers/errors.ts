// Each toolchain's errors, read from what it prints. Paths are as the tool wrote them.

export interface Reported {
  readonly file: string | null;
  readonly line: number | null;
  readonly code: string;
  readonly message: string;
}

type Reader = (output: string) => Reported[];

/** A reader from a pattern whose groups are named after the fields. */
const matching =
  (pattern: RegExp, usualCode = "error"): Reader =>
  (output) =>
    [...output.matchAll(pattern)].map(({ groups: { file, line, code, message = "" } = {} }) => ({
      file: file?.trim() ?? null,
      line: line ? Number(line) : null,
      code: code ?? usualCode,
      message: message.trim(),
    }));

const either =
  (...readers: Reader[]): Reader =>
  (output) =>
    readers.flatMap((read) => read(output));

const tsc = matching(
  /^(?:(?<file>\S.*?)(?:\(|:)(?<line>\d+)[,:]\d+(?:\):| -) )?error (?<code>TS\d+): (?<message>.*)/gm,
);

const msbuild = matching(
  /^(?<file>.+?)(?:\((?<line>\d+)[\d,]*\))? ?: error (?<code>[A-Z]+\d+): (?<message>.*?)(?: \[[^\]]+(?:proj|slnx?)\])?$/gm,
);

/** An exception with its stack. The innermost frame that has a file is the project's. */
const dotnetTests = matching(
  /^Failed (?<code>[\w.]+): (?:[\w.]+Exception: )?(?<message>.*)(?:(?:\n(?!Failed ).*)*?\n +at .* in (?<file>.+):line (?<line>\d+))?/gm,
);

/** A path on a line of its own, and the complaint on the next. */
const nextBuild = matching(
  /^(?<file>\.\/[^\n:]+)(?::(?<line>\d+):\d+)?\n(?:Error: )?(?:(?<code>Type error|Module not found): )?(?<message>(?![.\s]).+)/gm,
);

/** The `stylish` format: a path, then its problems. A message may take many lines before its rule. */
const eslint: Reader = (output) =>
  output.split(/\n(?=\/)/).flatMap((section) => {
    const [file = "", ...problems] = section.replace(/\n✖.*/s, "").split(/\n +(?=\d+:\d+ )/);
    return problems.map((problem) => {
      const [, line, message = ""] = /^(\d+):\d+ +\w+ +(.*?)(?: {2}|$)/m.exec(problem) ?? [];
      const code = / {2}([@\w/-]+)$/.exec(problem.trimEnd())?.[1] ?? "error";
      return { file: file.trim(), line: Number(line), code, message };
    });
  });

/** With `--tb=short`. Each failure is placed at its innermost frame outside the libraries. */
const pytest: Reader = (output) => {
  const [, ...parts] = output.split(/^_+ ([^_\s].*) _+$/m);
  return parts.flatMap((title, index) => {
    const body = index % 2 === 0 ? parts[index + 1] : undefined;
    if (body === undefined) return [];
    const frames = [...body.matchAll(/^(?:(\S.*?):(\d+): in |E +File "(.+)", line (\d+))/gm)];
    const frame = frames.findLast(([text]) => !/-packages\/|\/lib\/python|^</.test(text));
    const said = [...body.matchAll(/^E +(.*)/gm)].map(([, text = ""]) => text);
    const raised = said.find((text) => /^[\w.]+(Error|Exception|Exit|Problem)\b/.test(text));
    const [, code = "AssertionError", message = said[0] ?? ""] =
      /^([\w.]+):? ?(.*)/.exec(raised ?? "") ?? [];
    const line = frame?.[2] ?? frame?.[4];
    return {
      file: frame?.[1] ?? frame?.[3] ?? null,
      line: line ? Number(line) : null,
      code,
      message: `${message} (${title})`,
    };
  });
};

/** An error while conftest.py is loaded has no heading of its own. */
const pytestFromStart: Reader = (output) =>
  pytest(output.replace(/^\w+ while loading conftest.*/m, "_ loading conftest.py _"));

const READERS = {
  dotnet: either(msbuild, dotnetTests),
  next: either(tsc, nextBuild),
  tsc,
  eslint,
  pytest: pytestFromStart,
  flake8: matching(/^(?<file>.+?):(?<line>\d+):\d+: (?<code>[A-Z]+\d+) (?<message>.*)/gm),
  pip: matching(/^ERROR: (?<message>.*)/gm, "pip"),
  npm: matching(/^npm (?:error|ERR!) code (?<code>\w+)\n(?:npm (?:error|ERR!) (?<message>.*))?/gm),
  lines: matching(
    /^(?<file>[^\s:][^:\n]*\.\w+):(?<line>\d+)(?::\d+)?:? +(?:error:? )?(?<message>.*)/gm,
  ),
} satisfies Record<string, Reader>;

export type ErrorFormat = keyof typeof READERS;

export const ERROR_FORMATS = Object.keys(READERS) as [ErrorFormat, ...ErrorFormat[]];

const MAX_LINE_CHARS = 2000;

/** Each once, although MSBuild prints them twice. */
export function extractErrors(format: ErrorFormat, output: string): Reported[] {
  const lines = output.split(/\r?\n/).map((line) => line.slice(0, MAX_LINE_CHARS));
  const all = READERS[format](lines.join("\n"));
  return [...new Map(all.map((it) => [JSON.stringify(it), it])).values()];
}
