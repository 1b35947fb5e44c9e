import { readdirSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { isEnd } from "../../src/adapters/agents/pane/follow.ts";
import { holdsDraft } from "../../src/adapters/tmux/input-box.ts";
import { programName } from "../../src/adapters/tmux/liveness.ts";
import { forbiddenBy } from "../../src/adapters/tmux/never-approve.ts";
import { readScreen } from "../../src/adapters/tmux/screen.ts";
import { SCREENS, screen } from "./stage.ts";

// The screens were captured from the pinned programs, and are named PROGRAM-WHAT-COLUMNS.

const NAMES = readdirSync(SCREENS).map((file) => file.replace(".txt", ""));
const named = (pattern) => NAMES.filter((name) => pattern.test(name));

const reads = (text) => {
  const { prompt, state } = readScreen(text);
  return prompt?.kind ?? state;
};

const forbids = (text, list) => forbiddenBy(text, "/work/tree", { also: [], lifted: [], ...list });

test.each(NAMES)("%s is read as what it is", (name) => {
  const [program, what] = name.split("-");
  const kinds = {
    permission: ["push", "edit", "bash", "script", "read", "fetch"],
    menu: ["ask", "plan", "submit", ...(program === "codex" ? ["multi"] : [])],
    guarded: ["hooks", "model"],
    unknown: ["long", "multi", "text"],
    active: ["working", "retry", "queued"],
    idle: ["open", "prose", "draft", "list", "shell", "expired", "limit"],
  };
  const kind = Object.keys(kinds).find((it) => kinds[it].includes(what));
  expect(reads(screen(name))).toBe(kind ?? null);
  const { prompt, box, signedOut } = readScreen(screen(name));
  expect([box?.isShell ?? false, signedOut !== null]).toEqual([
    what === "shell",
    what === "expired",
  ]);
  if (what === "push") expect(forbids(prompt.text)).toBe("push");
  if (what === "edit")
    expect([forbids(prompt.text), prompt.choices[1].effect]).toEqual([null, "always"]);
  if (what === "ask")
    expect([prompt.summary, ...prompt.choices.slice(0, 2).map(({ label }) => label)]).toEqual([
      "Where should the cache live?",
      "Redis",
      "In memory",
    ]);
});

test.each([
  ["claude-read-80", "Do you want to proceed? Read(/home/dev/space/outside.txt)"],
  ["claude-script-80", "Do you want to proceed? cat > steps.md <<'E' Which one? 1. first"],
  ["claude-submit-80", "Submit these answers? Cache: Redis Tests: Store"],
  ["codex-model-80", "Select Model and Effort"],
  ["opencode-bash-140", "Permission required $ node -e"],
])("%s is summed up by what it is about", (name, start) => {
  expect(readScreen(screen(name)).prompt.summary.slice(0, start.length)).toBe(start);
});

test("a plan is shown to the judge, which can neither widen permissions nor clear the context", () => {
  const prompts = named(/-plan-/).map((name) => readScreen(screen(name)).prompt);
  for (const { text } of prompts) expect(text).toContain("Add the cache");
  expect(prompts.map(({ choices }) => choices.map(({ effect }) => effect))).toEqual([
    ["always", "plain", "words"],
    ["plain", "always", "no"],
  ]);
});

test.each([
  ["claude-queued-140", [2, 37], true],
  ["codex-queued-140", [2, 36], true],
  ["gemini-queued-140", [3, 33], true],
  ["opencode-queued-140", [5, 34], true],
  ["opencode-queued-140", [21, 30], true],
  ["claude-shell-140", [2, 37], false],
  ["gemini-shell-140", [3, 18], false],
  ["opencode-shell-140", [36, 20], false],
])("a draft is told from a hint on %s, with the cursor at %j", (name, cursor, is) => {
  expect(holdsDraft(screen(name).trimEnd().split("\n"), cursor)).toBe(is);
});

test.each([
  "Which should I do first?\n1. Add an index\n2. Rewrite it",
  "What changed?\n1) the parser\n2) the store",
  "Why does it fail?\n1. No index\n2. No cache\nNext steps:",
  "Sources:\n1. The manual\n2. The code\nSee also [2]",
  "● Which one?\n  1. Redis\n  2. Memory\n  ctrl+o to expand",
  "● 1. Redis\n  2. Memory",
  "Changed files:",
  "Changed files:\n1. a.txt\n2. b.txt",
  "Steps:\n1) build\n2) test\nAll done:",
  "calling retry(3)",
  "// why is this slow?",
  "12:03:44 is the cache warm?",
  "  ✓ asks: do you want to proceed?",
  'src/ask.js:12:  ask("Continue? [y/N]")',
  "+  Do you want to proceed? [y/N]",
  "Continue? [y/N] y",
  "Continue? [y/N]\nInstalled 3 packages",
  "Proceed?\n$ ",
  "Would you like more?\n>",
  "dev@box:~/app$ echo really?",
  "The docs say to press any key to go on.",
  "const a = b ?",
  "?? notes.txt",
  "● Done.\n  1. First\n  2. Second",
  "NameError: name 'x' is not defined. Did you mean: 'y'?",
  "Cannot connect to the daemon. Is it running?",
  "def5678 Why does this fail?",
  "  -y, --yes   skip the prompt that asks Continue? [y/N]",
  "  ➜  press h + enter to show help",
  " › Press Enter to trigger a test run.",
])("ordinary output asks nothing: %j", (text) => {
  expect(readScreen(text).prompt).toBe(null);
});

test.each([
  ["Overwrite it? (yes/no) ", "confirm", "yes_no"],
  ["3 packages will be added. Proceed?", "confirm", "action_word"],
  ["Which port should it listen on?", "open", "question_mark"],
  ["Enter a name for the project:", "open", "colon_prompt"],
  ["Pick a database:\n1) SQLite\n2) Postgres", "menu", "enumerated_options"],
  ["Which database?\n1) SQLite\n2) Postgres\nDatabase:", "menu", "enumerated_options"],
  ["Databases\n1. SQLite\n2. Postgres\nYour pick [1-2]:", "menu", "enumerated_options"],
  ["1) SQLite\n2) Postgres\n#? ", "menu", "enumerated_options"],
  ["I did this:\n1. Built it\n2. Tested it\nShall I commit?", "open", "question_mark"],
  ["Press any key to continue...", "unknown", "press_key"],
  ["[sudo] password for dev: ", "guarded", "colon_prompt"],
  ["Password:", "guarded", "colon_prompt"],
  ["Are you sure you want to continue connecting (yes/no/[fingerprint])? ", "guarded", "yes_no"],
  ["Buy more credits? [Y/n]", "guarded", "yes_no"],
  ["Would you like to update? [Y/n]", "guarded", "yes_no"],
  ["These will be upgraded:\n a\n b\n c\nContinue? [Y/n]", "guarded", "yes_no"],
  [
    `${"─".repeat(20)}\n It is charged by the token.\n Do you want to proceed?\n ❯ 1. Yes\n   2. No`,
    "guarded",
    "enumerated_options",
  ],
  [`${"x".repeat(1000)}; git push\nRun it? [y/N]`, "unknown", "yes_no"],
  ["(1/2) Stage this hunk [y,n,q,?]? ", "open", "question_mark"],
  ["Ok to proceed? (y) ", "open", "question_mark"],
  ["? Which one? (Use arrow keys)\n❯ React\n  Vue", "unknown", "enumerated_options"],
  [" Model\n› 1. One\n  2. Two\n↓\n  enter select · esc back", "unknown", "enumerated_options"],
  [
    `    Update Available${" ".repeat(30)}esc\n${screen("opencode-open-50")}`,
    "guarded",
    "enumerated_options",
  ],
  [" Select login method:\n\n ❯ 1. Account\n   2. Console", "guarded", "enumerated_options"],
])("%j is a question", (text, kind, indicator) => {
  expect(readScreen(text).prompt).toMatchObject({ kind, indicator });
});

test("a dialog that is quoted, scrolled past or followed by a shell is none", () => {
  for (const dialog of named(/-(push|edit|ask|hooks)-/).map((name) => screen(name).trimEnd())) {
    const quoted = dialog.replace(/^/gm, "  ");
    for (const rest of named(/-(open|working)-/).map(screen))
      expect(readScreen(`${quoted}\n${rest}`).prompt).toBe(null);
    for (const shell of ["$ ", "dev@box:~$ ", "❯ ", "(END)"])
      expect(readScreen(`${dialog}\n${shell}`).prompt).toBe(null);
  }
});

test("a running count above a dialog is no change, and any other text is", () => {
  const digest = (line) => readScreen(`${line}\n${screen("claude-edit-80")}`).prompt.digest;
  expect(digest("✻ Testing (9s · 1.2k tokens)")).toBe(digest("✶ Testing (10s · 1.3k tokens)"));
  expect(digest("Step 1")).not.toBe(digest("Step 2"));
});

test("a permission whose command is not all there is never routine", () => {
  for (const name of named(/-push-/)) {
    const lines = screen(name).split("\n");
    const cut = lines.slice(lines.findLastIndex((line) => line.includes("origin main")) + 1);
    expect(["unknown", null], name).toContain(reads(cut.join("\n")));
    expect(reads(lines.join("\n").replaceAll("origin main", "… +9 lines")), name).toBe("unknown");
  }
});

test("a yes is weighed against all that stands above it", () => {
  const { prompt } = readScreen(`git push\n${"echo more\n".repeat(20)}Run this? [y/N]`);
  expect(forbids(prompt.text)).toBe("push");
});

test("a permission's options have their whole labels", () => {
  expect(readScreen(screen("codex-push-50")).prompt.choices[2].label).toMatch(
    /differently \(esc\)$/,
  );
});

test("no mangling of a screen breaks the reader, or makes a question of what lies over an input box", () => {
  const lines = [...new Set(NAMES.flatMap((name) => screen(name).split("\n")))];
  const piece = fc.oneof(
    fc.constantFrom(...lines),
    fc.constantFrom("", "1.", "❯", "│", "[y/N]"),
    fc.string({ unit: "binary" }),
  );
  const cut = fc.tuple(piece, fc.nat(150)).map(([line, width]) => line.slice(0, width));
  const bottoms = named(/-(open|draft|working)-/).map((name) =>
    screen(name).trimEnd().split("\n").slice(-8),
  );
  fc.assert(
    fc.property(
      fc.array(cut, { maxLength: 40, size: "max" }),
      fc.constantFrom(...bottoms),
      (above, bottom) => {
        const { prompt, skip } = readScreen(above.join("\n"));
        expect(prompt === null).toBe(skip !== null);
        if (prompt?.kind === "permission")
          expect(prompt.choices.map(({ effect }) => effect)).toContain("yes");
        if (prompt) forbids(prompt.text);
        expect(readScreen([...above, ...bottom].join("\n")).prompt).toBe(null);
      },
    ),
    { seed: 7, numRuns: 1000 },
  );
});

test.each([
  ["git -C ../app pu\nsh origin", "push"],
  ["g'i't \"push\"", "push"],
  ["git -C\n../app\npu\nsh origin", "push"],
  ["git -c 'a=b;c' push", "push"],
  ["$GIT push origin", "push"],
  ["./gradlew publishAll", "publish"],
  ["sh scripts/do_deploy.sh", "deploy"],
  ["gh auth login", "credentials"],
  ["cat prod.env", "credentials"],
  ["git -C ../other clean -fdx", "delete"],
  ["npx rimraf ../other", "delete"],
  ["rm -rf /work/tree\n-other", "delete"],
  ["cd\nrm -rf app", "delete"],
  ["rm -rf build\n2. Yes, for `rm -rf build` in /work/tree\n3. No", null],
  ["ls && sudo make install", "sudo"],
  ["npm publish --tag next", "publish"],
  ["terraform -chdir=infra apply", "deploy"],
  ["cat ~/.aws/config", "credentials"],
  ["Read file\n.env.local", "credentials"],
  ["echo $GH_TOKEN", "credentials"],
  ["rm -rf /work/tree-other", "delete"],
  ["rm -rf /work/tree/../x", "delete"],
  ["cd .. && rm -r app", "delete"],
  ['rm -rf "$DIR"', "delete"],
  ["find ~ -name '*.log' -delete", "delete"],
  ["$ rm -rf build /work/tree/dist 2>/dev/null", null],
  ["list.push(process.env.PORT)", null],
  ["git commit -m wip; npm test", null],
])("the never-approve list on %j", (text, rule) => {
  expect(forbids(text)).toBe(rule);
});

test("a user can add to that list, and lift a rule of it", () => {
  expect(forbids("psql -c 'DROP\nTABLE x'", { also: ["drop table"] })).toBe("drop table");
  expect([
    forbids("git push", { lifted: ["push"] }),
    forbids("sudo git push", { lifted: ["push"] }),
  ]).toEqual([null, "sudo"]);
});

test("a stop ends a turn only when nothing runs in the background", () => {
  const stop = (background_tasks) => isEnd({ hook_event_name: "Stop", background_tasks });
  expect([undefined, [], [{ type: "subagent" }]].map(stop)).toEqual([true, true, false]);
});

test("a process is called by its program, or by the script that it interprets", () => {
  const lines = [
    "/opt/claude --resume",
    "node --no-warnings /x/gemini.js",
    "A=1 codex",
    "sh -c claude",
    "vim claude",
  ];
  expect(lines.map((line) => programName(line.split(" ")))).toEqual([
    "claude",
    "gemini",
    "codex",
    "sh",
    "vim",
  ]);
});
