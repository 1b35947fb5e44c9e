import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readText } from "../../src/adapters/files/durable.ts";
import { readUserText } from "../../src/adapters/files/user-files.ts";
import { loadConfig } from "../../src/app/config/load.ts";
import { editSetting } from "../../src/app/config/settings.ts";
import { initRepository } from "../../src/app/init.ts";
import { listItems } from "../../src/app/markdown-list.ts";
import { detectCheck } from "../../src/app/toolchain/detect.ts";
import { backlogFile, readBacklog, tickBacklog } from "../../src/features/change/backlog.ts";
import { loadProjectType } from "../../src/features/generate/project-types.ts";
import { load } from "../../src/features/workflow/load.ts";
import { scratch, scratchDir, write } from "../support/scratch.ts";

test.for([
  ["Windows-1252", Buffer.from("a\nCafé\n", "latin1"), 2],
  ["UTF-16 with no mark", Buffer.from("Cafe", "utf16le"), 1],
  ["UTF-16 that is cut short", Buffer.from("\uFEFFCafé", "utf16le").subarray(0, -1), 1],
  ["UTF-32", Buffer.from([255, 254, 0, 0, 67, 0, 0, 0]), 1],
])("%s is refused by name from a person, and read from an agent", async ([, bytes, line]) => {
  const file = join(scratchDir(), "a.md");
  write(file, bytes);
  expect(() => readUserText(file)).toThrow(`${file} is not UTF-8 text, at line ${line}.`);
  expect(await readText(file)).toContain("C");
});

test.for([
  "- A\n- [-] cancelled\n  with more\n- B",
  "- A\n- ~~dropped~~\n- [ ] ~~dropped\n  too~~ (not needed)\n~~- gone~~\n- ~~[ ] gone~~\n- <del>gone</del>\n- B",
  "# Tonight\n\n    - A\n    - [x] done\n    - B",
  "\u001B[32m- A\u001B[0m \n-\n- B  ",
  "Tonight:\n\t1. A\n\t2. B",
  "• A\n•\tB",
  "-A\n-[ ] B\n-[x] done\n- [x ] done\n- ✅ done",
  "[ ] A\n[x] done\n☐ B",
  "- [] A\n\n  \n````\n```\n- no\n````\n- B\n<!-- - no -->",
])("a list gives the same items as a clean one: %j", (list) => {
  expect(listItems(list, "a.md")).toEqual(["A", "B"]);
});

test("an item may begin with a link, a path or emphasis", () => {
  const items = ["[x](https://a.invalid) is broken", "~/a and ~/b differ", "**Fix** it"];
  expect(listItems(items.map((it) => `- ${it}`).join("\n"), "a.md")).toEqual(items);
});

test.for([
  ["- A\n- [/] Half done", 'a.md:2: "Half done" is marked [/]'],
  ["- ~~Add a flag~~ Add an option", 'a.md:1: "~~Add a flag~~ Add an option" is partly struck'],
  ["- A\n```\n- B", "a.md:2: what opens here is never closed"],
])("a list that could mean two things is refused: %j", ([list, message]) => {
  expect(() => listItems(list, "a.md")).toThrow(message);
});

test("a backlog line with no id is an item, which can be ticked", async () => {
  const root = scratchDir();
  const text =
    "# Backlog\r\n- [ ] [ab12] One\r\n  - [ ] and more\r\n- [ ] Two\r\n- Two\r\n- [-] [cd34] Off\r\n- [ ] [ef56] ~~Off~~\r\n";
  write(backlogFile(root), text);
  const open = readBacklog(root).filter(({ done }) => !done);
  expect(open.map((it) => it.text)).toEqual(["One\n- [ ] and more", "Two", "Two"]);
  for (const { id } of open.slice(1)) await tickBacklog(root, id);
  expect(readFileSync(backlogFile(root), "utf8")).toBe(
    text.replace(/- (\[ \] )?Two/g, "- [x] Two"),
  );
});

test("config.yml is read and edited like config.yaml, and the two together are refused", async () => {
  const s = scratch({ config: null, files: { ".drover/config.yml": "check: make\u00A0ours\n" } });
  write(join(s.home, "config.yml"), "setup: mine\n");
  const place = { cwd: s.repo, env: s.env };
  await editSetting(place, { key: "pipeline.max_cycles", text: "1", user: false });
  expect((await initRepository(place)).created).toBe(false);
  expect(await loadConfig(s.env, s.repo)).toMatchObject({
    check: "make ours",
    setup: "mine",
    pipeline: { max_cycles: 1 },
  });
  write(join(s.repo, ".drover/config.yaml"), "");
  await expect(loadConfig(s.env, s.repo)).rejects.toThrow("both exist");
});

test.for([
  ["a sparse checkout", ["sparse-checkout", "set", "--no-cone", "/w/"]],
  ["a sparse index", ["sparse-checkout", "set", "--sparse-index", "w"]],
  ["a clone with no checkout", null],
])("what %s leaves out still holds", async ([, args]) => {
  const s = scratch({
    files: {
      "etc/drover.yaml": "check: committed\n",
      ".drover/backlog.md": "- [ ] [ab12] One\n",
      ".drover/project-types/t/project-type.yaml": "build: [{ name: a, run: make }]",
      ".drover/project-types/t/files/src/a": "A",
      ".fabro/project.toml": 'run.goal = "Ours"',
      "w/graph.dot": "digraph { s [shape=Mdiamond] e [shape=Msquare] s -> e }",
      "lib/go.mod": "",
    },
  });
  symlinkSync("../etc/drover.yaml", join(s.repo, ".drover/config.yaml"));
  s.commit({});
  s.git(...(args ?? ["clone", "--no-checkout", ".", "../bare"]));
  const root = args ? s.repo : join(s.dir, "bare");
  const place = { cwd: root, env: s.env };
  expect([
    (await loadConfig(s.env, root)).check,
    (await initRepository(place)).created,
    readBacklog(root).length,
    loadProjectType(join(root, ".drover/project-types/t")).type.templates,
    (await load(place, join(root, "w"), {})).graph.goal,
    detectCheck({ root, dir: "lib" }).command,
  ]).toEqual([
    "committed",
    false,
    1,
    [{ path: "src/a", base64: btoa("A"), executable: false }],
    "Ours",
    "go test ./...",
  ]);
});

test("a file that the user has deleted from a sparse checkout is gone", async () => {
  const s = scratch({ files: { ".drover/config.yaml": "check: committed\n" } });
  s.git("sparse-checkout", "set", ".drover");
  rmSync(join(s.repo, ".drover/config.yaml"));
  expect((await loadConfig(s.env, s.repo)).check).toBe("sh check.sh");
});
