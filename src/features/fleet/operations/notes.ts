import { operation } from "../../../operations/operation.ts";
import { addNote, type NewNote, resolveNote } from "../notes.ts";
import { type OfFleet, onFleet } from "./on-fleet.ts";

export const ADD_NOTE = operation({
  name: "add_note",
  route: "POST /notes/add",
  summary: "Keep a plan, a wait or a correction where it outlasts this conversation",
  input: ({ requests }) => requests.noteAdd,
  output: ({ replies }) => replies.Fleets,
  run: (app, { socket, ...note }: OfFleet & NewNote) => addNote(app, socket, note),
  reply: onFleet,
});

export const RESOLVE_NOTE = operation({
  name: "resolve_note",
  route: "POST /notes/resolve",
  summary: "Mark a note as no longer holding",
  input: ({ requests }) => requests.note,
  output: ({ replies }) => replies.Fleets,
  run: (app, { socket, note }: OfFleet & { note: string }) => resolveNote(app, socket, note),
  reply: onFleet,
});

export const NOTES = [ADD_NOTE, RESOLVE_NOTE];
