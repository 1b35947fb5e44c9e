import { posix } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { formatBlock, parseBlocks } from "../../src/features/generate/handlers/blocks.ts";
import { clashOf, matching, pathFault } from "../../src/features/generate/handlers/paths.ts";

const check = (property) => fc.assert(property, { seed: 9, numRuns: 300 });

const awkward = fc.constantFrom(
  "@@@ end",
  "@@@ file x",
  "  @@@ done",
  "\\@@@ end",
  "**@@@ end**",
  "```",
  "\\n",
  "",
);
const line = fc.oneof(awkward, fc.string({ unit: "grapheme", maxLength: 12 }));
// A file that is one whole code fence is unwrapped, so these start with something else.
const text = fc.array(line, { maxLength: 6 }).map((lines) => ["first", ...lines, ""].join("\n"));
const edit = fc.record({
  path: fc.stringMatching(/^[a-z_]{1,4}(\/[a-z.]{1,4})?$/),
  text: fc.option(text),
});
const edits = fc.uniqueArray(edit, { selector: ({ path }) => path, maxLength: 5 });
const prose = fc.constantFrom(
  "",
  "Here you are:",
  "```",
  "```python",
  "Mail a@@@b about @@@ file x.",
);

describe("the block parser", () => {
  test("gives back what was sent, whatever prose and line ends surround it", () =>
    check(
      fc.property(edits, prose, fc.constantFrom("\n", "\r\n"), (sent, words, newline) => {
        const reply = [...sent.map(formatBlock), "@@@ done"]
          .flatMap((it) => [words, it])
          .concat(words);
        const read = parseBlocks(reply.join("\n").replaceAll("\n", newline));
        expect(read).toEqual({
          edits: sent,
          unclosed: [],
          repeated: [],
          strayEnd: false,
          done: true,
        });
      }),
    ));

  test("never takes a reply that was cut off for complete, or part of a file for the whole", () =>
    check(
      fc.property(edits, fc.nat(), (sent, cut) => {
        const reply = [...sent.map(formatBlock), "@@@ done"].join("\n");
        const read = parseBlocks(reply.slice(0, cut % reply.length));
        expect(read.done).toBe(false);
        for (const file of read.edits) expect(sent).toContainEqual(file);
      }),
    ));

  test("lets no path out of the project, whatever it is given", () => {
    const part = fc.constantFrom(
      "..",
      ".",
      "",
      "a",
      "~",
      "C:",
      ".git",
      ".GIT",
      "a ",
      "\0",
      "%2e",
      "..\\..",
    );
    const path = fc.array(part, { minLength: 1, maxLength: 4 }).map((parts) => parts.join("/"));
    const noise = fc.array(
      fc.oneof(
        line,
        path.map((it) => `@@@ file ${it}\n@@@ end`),
      ),
    );
    check(
      fc.property(noise, (lines) => {
        for (const { path: taken } of parseBlocks(lines.join("\n")).edits) {
          if (pathFault(taken, matching([]))) continue;
          expect(posix.resolve("/project", taken)).toBe(`/project/${taken}`);
          expect(taken).not.toMatch(/(^|\/)\.git(\/|$)|[\\\0]/i);
        }
      }),
    );
  });

  test.for([
    [
      "a fence inside the block",
      "@@@ file a.py\n```python\nx = 1\n```\n@@@ end",
      "a.py",
      "x = 1\n",
    ],
    ["markers in bold", "**@@@ FILE: `./src\\a.py`**\nx = 1\n**@@@ END**", "src/a.py", "x = 1\n"],
    ["an indented reply", "  @@@ file a.py\n  if x:\n    y\n  @@@ end", "a.py", "if x:\n  y\n"],
    [
      "Markdown that is all code",
      "@@@ file a.md\n```sh\nls\n```\n@@@ end",
      "a.md",
      "```sh\nls\n```\n",
    ],
    ["an empty file", "@@@ file a/__init__.py\n@@@ end", "a/__init__.py", ""],
  ])("recovers from %s", ([, reply, path, text]) => {
    expect(parseBlocks(reply).edits).toEqual([{ path, text }]);
  });

  test("takes the last of a repeated block, and neither if that one is unclosed", () => {
    const twice = "@@@ file a\n1\n@@@ end\n@@@ file a\n2\n";
    expect(parseBlocks(`${twice}@@@ end`)).toMatchObject({
      edits: [{ text: "2\n" }],
      repeated: ["a"],
    });
    expect(parseBlocks(`${twice}@@@ file b\n3\n@@@ end`)).toMatchObject({
      edits: [{ path: "b" }],
      unclosed: ["a"],
    });
    expect(parseBlocks("lost its start\n@@@ end\n@@@ done").strayEnd).toBe(true);
  });
});

test.for([
  ["/etc/passwd", /absolute/],
  ["a/../../b", /\.\./],
  ["backend/.env", /secrets/],
  ["certs/server.pem", /secrets/],
  ["web/node_modules/x/index.js", /dependency/],
  ["backend/Api/bin/a.dll", /build output/],
  ["aux.py", /every system/],
])("the path %s is refused", ([path, why]) => {
  expect(pathFault(path, matching(["backend/*/bin"]))).toMatch(why);
});

test("ordinary paths pass, unless they clash with another", () => {
  for (const path of ["src/app/[resource]/page.tsx", ".env.example", "bin/run", "docs/é 1.md"])
    expect(pathFault(path, matching(["backend/*/bin"]))).toBeNull();
  const clashes = ["src/a.ts", "src/b.ts", "src/A.ts", "Src/b.ts", "src", "src/a.ts/x"].map((it) =>
    clashOf(it, ["src/a.ts"]),
  );
  expect(clashes.map(Boolean)).toEqual([false, false, true, true, true, true]);
  expect(["a/x.db", "a/x.dbx", "b/a/c"].map(matching(["*.db", "a/c"]))).toEqual([
    true,
    false,
    false,
  ]);
});
