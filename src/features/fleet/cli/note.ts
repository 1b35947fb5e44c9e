import { openApp } from "../../../app/open.ts";
import { commandFor } from "../../../cli/command.ts";
import { EXIT, type Invocation } from "../../../cli/invocation.ts";
import { type SocketFlag, socketOf } from "../../../cli/socket.ts";
import { fleetState } from "../fleet.ts";
import { type NewNote, updateNote } from "../notes.ts";
import { ADD_NOTE, RESOLVE_NOTE } from "../operations/notes.ts";
import { fleetView, type NoteView } from "../view.ts";
import { noteLines } from "./render.ts";

const MANY_OPEN = 25;

function show(invocation: Invocation, note: NoteView): number {
  invocation.print(note, (style) => noteLines(style, [note]));
  return EXIT.succeeded;
}

export async function list(
  invocation: Invocation,
  flags: SocketFlag & { all?: boolean },
): Promise<number> {
  const all = fleetView(await fleetState(openApp(invocation), socketOf(invocation, flags))).notes;
  const open = all.filter(({ resolvedAt }) => resolvedAt === null);
  if (open.length > MANY_OPEN)
    invocation.tell([`${open.length} notes are open. Resolve those that no longer hold.`]);
  const notes = flags.all ? all : open;
  invocation.print({ notes }, (style) =>
    notes.length > 0 ? noteLines(style, notes, true) : ["No open notes."],
  );
  return EXIT.succeeded;
}

export const add = commandFor(
  ADD_NOTE,
  async (
    invocation,
    { perform },
    words: string[],
    flags: SocketFlag & Pick<NewNote, "kind"> & { ref?: string[] },
  ) => {
    const note = { text: words.join(" "), kind: flags.kind, refs: flags.ref };
    return show(invocation, await perform({ ...note, socket: socketOf(invocation, flags) }));
  },
);

export async function update(
  invocation: Invocation,
  id: string,
  words: string[],
  flags: SocketFlag,
): Promise<number> {
  return show(
    invocation,
    await updateNote(openApp(invocation), socketOf(invocation, flags), id, words.join(" ")),
  );
}

export const resolve = commandFor(
  RESOLVE_NOTE,
  async (invocation, { perform }, id: string, flags: SocketFlag) => {
    return show(invocation, await perform({ note: id, socket: socketOf(invocation, flags) }));
  },
);
