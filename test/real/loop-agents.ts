// Scripted nodes that go by their prompts and the files alone, so a repeated turn does the same.

export const START = [
  "loop",
  "start",
  "Write the goal",
  "--verify",
  "test -e goal",
  "--check",
  "none",
];

export const NODES = {
  executor: (t) => {
    const path = /Verify: `test -e (\S+)`/.exec(t.prompt.split("<assignment>")[1])?.[1];
    if (path) t.write(path, "1\n");
    const item = t.data.find((it) => !t.fs.existsSync(it));
    const next = item ? { item, paths: [item], verify: `test -e ${item}` } : null;
    return JSON.stringify({ ledger: { summary: "Done.", next } });
  },
  supervisor: (t) => {
    const boundary = /"boundary": "([^"]+)"/.exec(t.prompt)?.[1];
    const issue = boundary ? [{ kind: "accept", boundary, reason: "It is there." }] : [];
    return JSON.stringify({ directives: { summary: "Sound.", issue } });
  },
};
