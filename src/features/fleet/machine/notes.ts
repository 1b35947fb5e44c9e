import { type Refusal, refuse } from "../../../kernel/machine.ts";
import { remedy } from "../../../kernel/remedy.ts";
import type { FleetDraft } from "./events.ts";
import { beginJob, log } from "./moves.ts";
import { NOTE_KINDS, type Note } from "./state.ts";

const MAX_CHARACTERS = 500;

export type NoteCommand =
  | ({ readonly type: "add-note"; readonly ticket: string } & Pick<
      Note,
      "kind" | "text" | "refs" | "repo"
    >)
  | { readonly type: "update-note"; readonly id: string; readonly text: string }
  | { readonly type: "resolve-note"; readonly id: string };

export function decideNote(draft: FleetDraft, command: NoteCommand, at: number): Refusal | null {
  const unfit = "text" in command && misfit(command.text);
  if (unfit) return unfit;
  if (command.type === "add-note") {
    const { kind, text, refs, repo, ticket } = command;
    if (!NOTE_KINDS.includes(kind)) {
      const message = `A note's kind is one of ${NOTE_KINDS.join(", ")}. A lasting lesson belongs in the backlog.`;
      return refuse("bad_note", message);
    }
    const id = `n${draft.state.notesIssued + 1}`;
    const times = { createdAt: at, updatedAt: at, resolvedAt: null };
    draft.add(
      { type: "note.added", note: { id, kind, text, refs, repo, ...times } },
      { type: "fleet.replied", ticket, outcome: { code: "added", message: id } },
    );
    return null;
  }
  const { id } = command;
  const note = draft.state.notes.find((it) => it.id === id);
  if (!note)
    return refuse(
      "unknown_note",
      `There is no note ${id}.`,
      remedy("List the notes", "list_notes", {}),
    );
  if (command.type === "update-note")
    draft.add({ type: "note.changed", id, changes: { text: command.text, updatedAt: at } });
  else if (note.resolvedAt === null)
    draft.add({ type: "note.changed", id, changes: { resolvedAt: at, updatedAt: at } });
  return null;
}

function misfit(text: string): Refusal | null {
  const { length } = [...text];
  if (text.trim() === "") return refuse("bad_note", "The note is empty. Say what to remember.");
  if (length <= MAX_CHARACTERS) return null;
  const message = `A note holds at most ${MAX_CHARACTERS} characters, and this has ${length}. Shorten it.`;
  return refuse("bad_note", message);
}

export function waitsEnded(draft: FleetDraft, ids: readonly string[], at: number): void {
  for (const { id, refs, text, repo, resolvedAt } of draft.state.notes) {
    if (!ids.includes(id) || resolvedAt !== null) continue;
    const summary = `${refs.join(", ")} merged, which ends the wait: ${text}`;
    decideNote(draft, { type: "resolve-note", id }, at);
    log(draft, "wait_ended", id, summary);
    beginJob(draft, { do: "notify", notice: { about: id, title: "wait ended", summary, repo } });
  }
}
