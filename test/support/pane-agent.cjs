// A terminal UI for tests: pane-agent.cjs LOG [SCREEN...]. It shows each screen until a digit or
// Enter, and then an input box. Every key goes to LOG, and every prompt to LOG.prompts. Like some
// real ones, it takes the first Enter after a paste for a part of it.
const { appendFileSync, readFileSync } = require("node:fs");

const [log, ...screens] = process.argv.slice(2);
const rule = "─".repeat(40);
let [draft, turns, justPasted] = ["", 0, false];

function draw() {
  const box = `${turns} turns\n${rule}\n❯ ${draft.replaceAll("\n", " ")}\x1b7\n${rule}\x1b8`;
  const text = screens[0] ? readFileSync(screens[0], "utf8").trimEnd() : box;
  process.stdout.write(`\x1b[?2004h\x1b[2J\x1b[H${text.replaceAll("\n", "\r\n")}`);
}

process.stdin.setRawMode(true).setEncoding("utf8");
process.stdin.on("data", (keys) => {
  appendFileSync(log, keys);
  if (keys === "\x04") process.exit(0);
  if (screens.length > 0) {
    if (/[\d\r]/.test(keys)) screens.shift();
  } else if (keys !== "\r") {
    draft += keys.replaceAll("\x1b[200~", "").replaceAll("\x1b[201~", "").replaceAll("\r", "\n");
    justPasted = true;
  } else if (justPasted) justPasted = false;
  else {
    appendFileSync(`${log}.prompts`, `${JSON.stringify(draft)}\n`);
    [draft, turns] = ["", turns + 1];
  }
  draw();
});
draw();
