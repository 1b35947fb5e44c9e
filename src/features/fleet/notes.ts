import { randomUUID } from "node:crypto";
import { findRepository } from "../../adapters/git/repository.ts";
import type { App } from "../../app/app.ts";
import { invariant } from "../../kernel/errors.ts";
import { fleetState, outcomeOf, type Socket, tellFleet } from "./fleet.ts";
import type { Note } from "./machine/state.ts";
import { fleetView, type NoteView } from "./view.ts";

export interface NewNote {
  readonly text: string;
  readonly kind?: Note["kind"] | undefined;
  /** For a `dependency_wait`, the changes or pull requests whose merges end it. */
  readonly refs?: readonly string[] | undefined;
}

export async function addNote(app: App, socket: Socket, note: NewNote): Promise<NoteView> {
  const { kind = "coordination", refs = [] } = note;
  const repo = refs.length > 0 ? ((await findRepository(app.cwd, app.env))?.root ?? null) : null;
  const [ticket, text] = [randomUUID(), app.world.redact(note.text)];
  await tellFleet(app, socket, { type: "add-note", ticket, kind, text, refs, repo });
  return viewNote(app, socket, (await outcomeOf(app, socket, ticket)).message);
}

export async function updateNote(
  app: App,
  socket: Socket,
  id: string,
  text: string,
): Promise<NoteView> {
  await tellFleet(app, socket, { type: "update-note", id, text: app.world.redact(text) });
  return viewNote(app, socket, id);
}

export async function resolveNote(app: App, socket: Socket, id: string): Promise<NoteView> {
  await tellFleet(app, socket, { type: "resolve-note", id });
  return viewNote(app, socket, id);
}

async function viewNote(app: App, socket: Socket, id: string): Promise<NoteView> {
  const note = fleetView(await fleetState(app, socket)).notes.find((it) => it.id === id);
  invariant(note, `the note ${id} was not kept`);
  return note;
}
