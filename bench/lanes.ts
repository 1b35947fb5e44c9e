import { readFileSync } from "node:fs";
import { join } from "node:path";
import { instantAgent } from "./agent.ts";
import { change, GREET, project } from "./change.ts";
import { table } from "./measure.ts";

/** Shorter lines repeat by chance, as a fence or a heading does. */
const TELLING_LINE = 40;

/** It keeps each prompt. Asked for a one-line fix, it takes the intake's offer to make that at once. */
const AGENT = String.raw`prompt=$(cat); printf '%s\0%s\0' "$DROVER_SESSION" "$prompt" >> "$HOME/prompts"
${instantAgent(GREET).at(-1)}
case $DROVER_STEP:$prompt in intake:*"in one line"*Applied:*)
  printf '\n**Scope**: small\n' >> "$DROVER_DIR/intake.md"; ${GREET}; echo "Applied: It greets.";;
esac`;

const LANES = {
  "No flag, a one-line fix": [" in one line"],
  Quick: ["", "--quick"],
  Light: ["", "--light"],
  Full: ["", "--full"],
};

interface Turn {
  readonly session: string;
  readonly prompt: string;
  /** The conversation's earlier prompts, which a provider is sent again with each turn. */
  readonly before: string;
}

/** What a change sends to its agent in each lane, when another has been through that repository before it. */
export function lanes(): void {
  const rows = Object.entries(LANES).map(([lane, [size, ...flags]]) => {
    const pit = project(1, ["sh", "-c", AGENT]);
    for (const request of ["Say hello", "Add a greeting"]) change(pit, request + size, ...flags);
    const all = turnsIn(readFileSync(join(pit.dir, "prompts"), "utf8"));
    const turns = all.slice(all.length / 2);
    const sum = (of: (turn: Turn) => string): number =>
      turns.reduce((bytes, turn) => bytes + Buffer.byteLength(of(turn)), 0);
    const sent = sum(whole);
    const stable = sum((turn) => longestPrefix(turn, all.slice(0, all.indexOf(turn))));
    const conversations = new Set(turns.map(({ session }) => session)).size;
    const share = `${Math.round((100 * stable) / sent)}%`;
    return [lane, conversations, turns.length, sum((it) => it.prompt), sum(repeated), sent, share];
  });
  const head = ["Prompt bytes", "Of which repeated", "With earlier turns", "Stable prefix"];
  table(["Lane", "Conversations", "Turns", ...head], rows);
}

function turnsIn(log: string): Turn[] {
  const conversations = new Map<string, string>();
  return [...log.matchAll(/([^\0]*)\0([^\0]*)\0/g)].map(([, session = "", prompt = ""]) => {
    const before = conversations.get(session) ?? "";
    conversations.set(session, `${before}${prompt}\n`);
    return { session, prompt, before };
  });
}

const whole = ({ before, prompt }: Turn): string => before + prompt;

/** The lines of a prompt that its conversation has had already. */
function repeated({ before, prompt }: Turn): string {
  const known = new Set(before.split("\n"));
  return prompt
    .split("\n")
    .filter((line) => line.length >= TELLING_LINE && known.has(line))
    .join("");
}

function longestPrefix(turn: Turn, earlier: readonly Turn[]): string {
  const text = whole(turn);
  let longest = 0;
  for (const other of earlier.map(whole)) {
    let length = 0;
    while (length < text.length && text[length] === other[length]) length++;
    longest = Math.max(longest, length);
  }
  return text.slice(0, longest);
}
