import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { formatBlock } from "../../src/features/generate/handlers/blocks.ts";
import { scratch, write } from "../support/scratch.ts";

export const SCHEMA = "name: Library\nentities:\n  Book:\n    title: string\n";

/** A complete reply that sends these files. */
export const blocks = (files) =>
  [...Object.entries(files).map(([path, text]) => formatBlock({ path, text })), "@@@ done"].join(
    "\n",
  );

export const BROKEN = blocks({ "src/rule.js": "exports.ok = false;\n" });
export const MENDED = blocks({ "src/rule.js": "exports.ok = true; // mended\n" });

const TEST = `const assert = require("node:assert");
process.on("uncaughtException", () => { console.log("src/rule.js:1: the rule is broken"); process.exitCode = 1; });
assert.ok(require("../src/rule.js").ok);
`;

/**
 * A scratch machine with a project type of a user's own, `toy`, whose build takes no time. Its
 * model gives each step's replies in turn, and then repeats the last.
 */
export function toy({ replies = {}, manifest = {}, ...options } = {}) {
  const answer = (t) => t.data[t.step][t.n - 1] ?? t.data[t.step].at(-1);
  const s = scratch({
    ...options,
    data: {
      design: [blocks({ "schema.yaml": SCHEMA })],
      write: [BROKEN],
      patch: [MENDED],
      ...replies,
    },
    agent: { design: answer, write: answer, patch: answer, ...options.agent },
  });
  const type = join(s.home, "project-types", "toy");
  const files = {
    "project-type.yaml": stringify({
      build: [{ name: "test", run: "mkdir -p out && touch out/built && node test/rule.test.js" }],
      output: ["out"],
      ...manifest,
    }),
    "files/src/{{entity.kebab}}.js.hbs":
      "exports.fields = [{{#each entity.fields}}{{json key}}{{/each}}];\n",
    "files/src/rule.js": "exports.ok = true;\n",
    "files/test/rule.test.js": TEST,
    "files/.env": "PASSWORD=hunter2\n",
  };
  for (const [path, text] of Object.entries(files)) write(join(type, path), text);
  write(join(s.repo, "schema.yaml"), SCHEMA);
  return Object.assign(s, {
    type,
    generate: (...args) => s.run("generate", "--type", "toy", ...args),
  });
}

/** The files of a zip that is not compressed, read by their local headers and its directory. */
export function unzipped(path) {
  const zip = readFileSync(path);
  const end = zip.lastIndexOf("PK\x05\x06");
  const files = {};
  for (let at = zip.readUInt32LE(end + 16); at < end; ) {
    const [name, extra, comment] = [28, 30, 32].map((offset) => zip.readUInt16LE(at + offset));
    const local = zip.readUInt32LE(at + 42);
    const start = local + 30 + zip.readUInt16LE(local + 26) + zip.readUInt16LE(local + 28);
    files[zip.toString("utf8", at + 46, at + 46 + name)] = zip.toString(
      "utf8",
      start,
      start + zip.readUInt32LE(at + 20),
    );
    at += 46 + name + extra + comment;
  }
  return files;
}

/** The files under a folder that hold this text, whether they are text or not. */
export function filesHolding(dir, text) {
  const found = execFileSync("sh", ["-c", 'grep -rlF -- "$1" "$2" || true', "sh", text, dir]);
  return String(found).split("\n").filter(Boolean);
}
