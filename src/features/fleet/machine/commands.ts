import { type Refusal, refuse } from "../../../kernel/machine.ts";
import { own } from "../../../kernel/record.ts";
import type { Notice } from "../../../steps/notice.ts";
import type { Prompt, Reply } from "../../../steps/pane-prompt.ts";
import { answer, send } from "./answers.ts";
import type { FleetDraft } from "./events.ts";
import { askForLook, beginJob, changeFleet, enrol, follow, remove } from "./moves.ts";
import { decideNote, type NoteCommand } from "./notes.ts";
import { type Enrolment, hasJob, isTracking } from "./state.ts";
import { ticked } from "./tick.ts";
import { decideWatch, type WatchCommand } from "./watches.ts";

type PaneCommand = { readonly pane: string } & (
  | { readonly type: "remove" }
  | ({ readonly ticket: string } & (
      | { readonly type: "reply"; readonly prompt: Prompt; readonly reply: Reply }
      | { readonly type: "route"; readonly text: string; readonly confirmed: boolean }
    ))
);

export type FleetCommand =
  /** Whoever runs the fleet says first whether it is an operator, or a command passing by. */
  | { readonly type: "serve" | "visit"; readonly wakes: true }
  | { readonly type: "tick" | "poll" | "resume" }
  | { readonly type: "enrol"; readonly enrolment: Enrolment; readonly spawned: boolean }
  | { readonly type: "forget"; readonly change: string }
  | { readonly type: "announce"; readonly notice: Notice }
  | PaneCommand
  | WatchCommand
  | NoteCommand;

export function decideCommand(
  draft: FleetDraft,
  command: FleetCommand,
  at: number,
): Refusal | null {
  switch (command.type) {
    case "serve":
      changeFleet(draft, { served: true });
      if (isTracking(draft.state)) askForLook(draft, "tick");
      return null;
    case "visit":
      changeFleet(draft, { served: false });
      return null;
    case "resume":
      return null;
    case "tick":
      changeFleet(draft, { followUps: 0 });
      askForLook(draft, "tick");
      return null;
    case "poll":
      ticked(draft, [], at);
      return null;
    case "enrol":
      enrol(draft, command.enrolment, at);
      if (command.spawned) changeFleet(draft, { session: command.enrolment.session });
      if (draft.state.served) askForLook(draft, "look");
      return null;
    case "forget":
      if (!own(draft.state.branches, command.change))
        return refuse("unknown_change", `No branch is on record for ${command.change}.`);
      draft.add({ type: "branch.forgotten", change: command.change });
      return null;
    case "announce":
      beginJob(draft, { do: "notify", notice: command.notice });
      return null;
    case "remove":
    case "reply":
    case "route":
      return decidePane(draft, command, at);
    case "add-watch":
    case "change-watch":
    case "remove-watch":
      return decideWatch(draft, command);
    default:
      return decideNote(draft, command, at);
  }
}

function decidePane(draft: FleetDraft, command: PaneCommand, at: number): Refusal | null {
  const { pane } = command;
  const entry = own(draft.state.entries, pane);
  if (!entry) return refuse("not_enrolled", `Pane ${pane} is not enrolled.`);
  if (command.type === "remove") {
    remove(draft, entry);
    if (entry.change) follow(draft, entry.change, false);
    return null;
  }
  if (hasJob(draft.state, (job) => job.do === "send" && job.pane === pane))
    return refuse("pane_busy", `Keys are on their way to ${pane}. Look at it again in a moment.`);
  if (command.type === "reply") {
    const { prompt, reply, ticket } = command;
    answer(draft, entry, { by: "person", prompt, reply }, at, ticket);
  } else {
    const { text, confirmed, ticket } = command;
    send(draft, entry, { by: "route", text, confirmed }, ticket);
  }
  return null;
}
