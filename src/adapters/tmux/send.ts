import { setTimeout as sleep } from "node:timers/promises";
import type { EffectContext } from "../../kernel/effect.ts";
import { type Remedy, remedy } from "../../kernel/remedy.ts";
import type { Delivery, Keys, Target } from "../../steps/pane-prompt.ts";
import { Receipt, type World } from "../files/world.ts";
import { STATE_OPTION } from "./hooks.ts";
import { isPasteable, Keyboard } from "./keys.ts";
import { agentIn, isShell } from "./liveness.ts";
import { hookedState, listPanes, type Pane } from "./panes.ts";
import type { Reading } from "./screen.ts";
import { agentState } from "./state.ts";
import type { Tmux } from "./tmux.ts";

export type Sending = Target & {
  readonly keys: Keys;
  /** The programs that count as agents. */
  readonly agents: readonly string[];
};

/** Claude Code ignores keys in the first moments of a dialog, against slips of the hand. */
const SETTLE_MS = 600;

const refused = (detail: string, ...remedies: Remedy[]): Delivery => ({
  outcome: "refused",
  detail,
  ...(remedies.length > 0 && { remedies }),
});

/** Every key that the fleet sends goes through here: the gate, a fresh capture, then the keys. */
export async function sendBehindGate(
  { world, tmux }: { world: World; tmux: Tmux },
  sending: Sending,
  context: EffectContext,
): Promise<Delivery> {
  const { pane: id, keys } = sending;
  const receipt = new Receipt<null | "sent" | "begun">(world, context);
  const keyboard = new Keyboard(tmux, id);
  if ("prompt" in keys) {
    // No hook fires when a question is answered, so its word would stand until the next one.
    await tmux.run(["set-option", "-pu", "-t", id, STATE_OPTION]).catch(() => {});
    await sleep(SETTLE_MS, null, { signal: context.signal });
  }
  // The receipt takes a moment to reach the disk, so it comes before the last look and not after.
  await receipt.write("begun");
  const [pane] = await listPanes(tmux, id);
  const shown = await keyboard.read();
  const stop = barred(pane, sending) ?? (pane && (await unfit(keyboard, pane, shown, keys)));
  if (stop) {
    await receipt.write(null);
    return stop;
  }
  context.faultPoint("keys.sending");
  const isTaken = await ("prompt" in keys
    ? keyboard.answer(shown, keys.reply)
    : keyboard.submit(keys.text));
  context.faultPoint("keys.sent");
  if (!isTaken) return unconfirmed(`Keys went to ${id}, and nothing shows that it took them.`);
  await receipt.write("sent");
  return { outcome: "sent", detail: `Sent to ${id}.` };
}

/** Null if no key can have gone. Keys that may have are never sent again. */
export async function earlierSend(
  world: World,
  { pane }: Target,
  context: EffectContext,
): Promise<Delivery | null> {
  const stage = await new Receipt<null | "sent" | "begun">(world, context).read();
  if (stage === "sent") return { outcome: "sent", detail: `Sent to ${pane}.` };
  return stage && unconfirmed(`Drover stopped while it was sending keys to ${pane}.`);
}

function unconfirmed(what: string): Delivery {
  return { outcome: "unconfirmed", detail: `${what} They are not sent again: look at the pane.` };
}

function barred(pane: Pane | undefined, sending: Sending): Delivery | null {
  const { pane: id, birth, occupant, agents } = sending;
  if (pane?.birth !== birth) return refused(`Pane ${id} is gone. Nothing was sent.`);
  const isThere = (pane.command === occupant && !isShell(occupant)) || agentIn(pane, agents, true);
  if (!isThere)
    return refused(`The agent in ${id} has exited, or is in the background. Nothing was sent.`);
  return pane.astray ? refused(`Nothing was sent to ${id}, because ${pane.astray}.`) : null;
}

async function unfit(
  keyboard: Keyboard,
  pane: Pane,
  shown: Reading,
  keys: Keys,
): Promise<Delivery | null> {
  const { id } = pane;
  if ("prompt" in keys) {
    const { prompt, reply, by } = keys;
    if ("text" in reply && (!isPasteable(reply.text) || /[\n\t]/.test(reply.text)))
      return refused("An answer must be one line of plain text. Nothing was sent.");
    // A person may take their time, and may have moved the cursor themselves.
    const isSame =
      shown.prompt?.mark === prompt.mark && (by === "person" || shown.digest === prompt.digest);
    const detail = `The screen of ${id} changed before '${prompt.summary}' was answered. Nothing was sent.`;
    if (!isSame) return { outcome: "changed", detail };
    // An agent's menu opens on its first option, and its last may be a field that takes the digit.
    if (by !== "person" && prompt.kind === "menu" && shown.asked?.cursor)
      return refused(
        `Someone has moved the cursor in ${id}, so the answer is theirs. Nothing was sent.`,
      );
    // Keys that a program does not read would wait in the terminal for the shell.
    const isPast = by !== "person" && shown.asked?.keys === "line" && pane.cursor.startsWith("0,");
    return isPast
      ? refused(
          `The cursor in ${id} has left the question, so it may be only output. Nothing was sent.`,
        )
      : null;
  }
  if (!isPasteable(keys.text))
    return refused("The text holds control characters. Nothing was sent.");
  if (shown.asked && shown.asked.keys !== "line")
    return refused(
      `${id} shows a dialog, where typing would pick an option.`,
      remedy("Answer it", "answer_pane", { pane: id }),
    );
  if (shown.box?.isShell)
    return refused(
      `${id} is in shell mode, and would run the text as a command. Nothing was sent.`,
    );
  if (keys.confirmed) return null;
  const state = agentState(hookedState(pane), shown, Date.now());
  // An old hook says nothing of a dialog that has come up since, and that Drover cannot read.
  if (keys.by === "nudge" && shown.state === null)
    return refused(`${id} shows no input box. Nothing was sent.`);
  if (state !== "idle")
    return refused(`The agent in ${id} is ${state ?? "in an unknown state"}. Nothing was sent.`);
  return (await keyboard.hasDraft())
    ? refused(
        `Something is typed in ${id} already. Nothing was sent.`,
        remedy("Add to it", "repeat_with", { force: true }),
      )
    : null;
}
