import { join } from "node:path";
import { expect, test } from "vitest";
import { storeAttachments } from "../../src/features/change/attachments.ts";
import { attachedFiles } from "../../src/features/change/cli/attach.ts";
import { PNG } from "../support/attached.ts";
import { worldInMemory } from "../support/in-memory.ts";
import { scratchDir } from "../support/scratch.ts";
import { stage } from "./stage.ts";

const log = (name = "build.log", content = "It broke.") => ({ name, content });
const image = (content = PNG) => ({ name: "shot", content, encoding: "base64" });
const stored = (...files) => storeAttachments(worldInMemory(), files);

test("each new conversation is told of the attachments, in its own folder, and only once", async () => {
  const s = stage();
  const run = await s.do({ attachments: [log()], attempts: 2 });
  const told = s
    .calls()
    .map(({ step, prompt }) => `${step} ${/([\w-]+)\/attachments\/build\.log/.exec(prompt)?.[1]}`);
  expect(told.sort()).toEqual([
    "apply documents-attempt-1",
    "apply documents-attempt-2",
    "intake documents",
    "plan undefined",
    "review documents",
  ]);
  expect(run.change.attachments).toEqual([{ name: "build.log", bytes: 9, image: null }]);
});

test("a name becomes a plain file name that no other has", async () => {
  const names = [
    "../../a.log",
    "A.log",
    "a.log",
    "..",
    "-x, `y`\n.png",
    "écran.png",
    "é".repeat(300),
  ];
  const { attachments } = await stored(...names.map((name) => log(name)));
  expect(attachments.map(({ name }) => name)).toEqual([
    ...["a.log", "A-2.log", "a-3.log", "attachment", "x_y_.png", "écran.png"],
    "é".repeat(100),
  ]);
});

test("an image is known by its bytes, and one that is too large to show is still attached", async () => {
  const large = Buffer.concat([Buffer.from(PNG, "base64"), Buffer.alloc(3_750_000)]);
  const { attachments, notes } = await stored(
    image(),
    log("a.png"),
    image(large.toString("base64")),
  );
  expect(attachments.map((it) => it.image)).toEqual(["image/png", null, null]);
  expect(notes).toMatchObject([
    { code: "image_not_shown", message: expect.stringContaining("shot-2") },
  ]);
});

test.for([
  ["10 attachments at most", () => Array(11).fill(log())],
  ["the limit is 20 MB", () => Array(3).fill(log("a", "x".repeat(7e6)))],
  ["is empty", () => [log("a", "")]],
  ["not base 64", () => [image(`data:image/png;base64,${PNG}`)]],
])("attachments are refused with: %s", async ([words, files]) => {
  await expect(stored(...files())).rejects.toThrow(words);
});

test("a path that is no plain file is refused", () => {
  const dir = scratchDir();
  expect(() => attachedFiles([dir])).toThrow("is a folder");
  expect(() => attachedFiles([join(dir, "gone.png")])).toThrow("There is no file");
  expect(() => attachedFiles(["/dev/null"])).toThrow("not a plain file");
});
