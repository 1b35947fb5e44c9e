import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Git } from "../../src/adapters/git/git.ts";
import { filesHandler } from "../../src/features/loop/handlers/files.ts";
import { measureDiff } from "../../src/features/loop/handlers/result.ts";
import { scratch, scratchDir, write } from "../support/scratch.ts";

test("a rotation that is done again after a crash leaves each entry once, and an edit is reported and reverted", async () => {
  const dir = scratchDir();
  const notes = [];
  const copy = (written, live, text) =>
    filesHandler({}).perform(
      { dir, written, live: { "d.md": live }, archive: [{ file: "a.md", text }] },
      { note: ({ code }) => notes.push(code) },
    );
  const read = () => ["d.md", "a.md"].map((name) => readFileSync(join(dir, name), "utf8"));
  const first = await copy({ hashes: {}, sizes: {} }, "two", "öne");
  await copy(first, "three", "two");
  const second = await copy(first, "three", "two");
  expect([read(), notes]).toEqual([["three", "öne\ntwo\n"], []]);
  write(join(dir, "d.md"), "forged");
  await copy(second, "three", "more");
  expect([read()[0], notes]).toEqual(["three", ["edge_tampered"]]);
});

test("a diff has every path, and nets production lines only", async () => {
  const s = scratch({ files: { "old.js": "1\n2\n" } });
  s.git("mv", "old.js", "né w.js");
  s.commit({ "a.js": "1\n2\n3\n", "a.test.js": "1\n", "README.md": "", "logo.png": "\0" });
  expect(await measureDiff(Git.at(s.repo, s.env), "HEAD~", "HEAD")).toEqual({
    paths: ["README.md", "a.js", "a.test.js", "logo.png", "né w.js", "old.js"],
    ...{ added: 6, removed: 3, net: 3 },
  });
});
