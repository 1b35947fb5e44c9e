import { z } from "zod";
import type { App } from "../../app/app.ts";
import * as replies from "../../client/replies.ts";
import * as requests from "../../client/requests.ts";
import { operation, type ServerContext } from "../../server/operation.ts";
import { requireTmux, type Socket } from "./fleet.ts";
import { paneMap } from "./map.ts";
import { addNote, resolveNote } from "./notes.ts";
import { askingPanes, chooseSocket, type Overview, viewOverviews } from "./overview.ts";
import { answerPane, enrolPane, routeCommand } from "./panes.ts";
import { addWatch, changeWatch, dryRun, removeWatch } from "./watches.ts";

/** Does something on one fleet, and says how they all stand. */
function onFleet<Input extends { socket?: Socket | undefined }>(
  act: (app: App, socket: Socket, input: Omit<Input, "socket">) => Promise<unknown>,
): (context: ServerContext, input: Input) => Promise<{ fleets: Overview[] }> {
  return async ({ app }, { socket, ...input }) => {
    await act(app, await chooseSocket(app, socket), input);
    return { fleets: await viewOverviews(app) };
  };
}

const items = z.array(z.object({ id: z.string(), title: z.string() }));

export const OPERATIONS = [
  operation({
    name: "get_fleet",
    route: "GET /fleet",
    summary:
      "The enrolled panes with their questions, the watches, the notes and the operator's log",
    input: requests.nothing,
    output: replies.Fleets,
    run: async ({ app }) => ({ fleets: await viewOverviews(app) }),
  }),
  operation({
    name: "map_panes",
    route: null,
    summary: "Every pane of the tmux server, enrolled or not, with its agent and its change",
    input: requests.fleet,
    output: z.object({ panes: z.array(z.unknown()) }),
    run: async ({ app }, { socket }) => ({
      panes: await paneMap(app, requireTmux(app.env, await chooseSocket(app, socket))),
    }),
  }),
  operation({
    name: "enrol_pane",
    route: "POST /panes/enrol",
    summary: "Have the operator watch a pane",
    input: requests.paneEnrol,
    output: replies.Fleets,
    caution: async (_, { pane, autoAnswer }) =>
      autoAnswer
        ? `This lets the operator answer the routine questions of ${pane} by itself.`
        : null,
    run: onFleet((app, socket, { pane, ...wishes }) => enrolPane(app, socket, pane, wishes)),
  }),
  operation({
    name: "answer_pane",
    route: "POST /panes/answer",
    summary: "Answer the question on a pane's screen with the person's own choice",
    input: requests.paneAnswer,
    output: replies.Fleets,
    destructive: true,
    async caution({ app }, { pane, mark, answer }) {
      const asked = (await askingPanes(app)).find(({ question }) => question?.mark === mark);
      return `This answers ${pane} with ${JSON.stringify(answer)}.\n${asked?.question?.text ?? ""}`.trim();
    },
    run: onFleet((app, socket, { pane, ...answer }) => answerPane(app, socket, pane, answer)),
  }),
  operation({
    name: "send_to_pane",
    route: "POST /panes/send",
    summary: "Type a request or a command to the idle agent in a pane",
    input: requests.paneSend,
    output: replies.Fleets,
    caution: async (_, { pane, text, force }) =>
      force
        ? `This types into ${pane} even if its agent is busy or asking something:\n${text}`
        : null,
    run: onFleet((app, socket, { pane, text, force = false }) =>
      routeCommand(app, socket, pane, { text, force, confirm: async () => false, announce() {} }),
    ),
  }),
  operation({
    name: "add_watch",
    route: "POST /watches/add",
    summary:
      "Start a change for each new Linear issue, Slack message or GitHub issue that fits a query",
    input: requests.watchAdd,
    output: replies.Fleets,
    caution: async (_, { source, query = {}, repo, enabled }) =>
      enabled === false
        ? null
        : `This has agents start work in ${repo ?? "no repository yet"}, unasked, on whatever fits ${JSON.stringify(query)} in ${source}.`,
    run: onFleet((app, socket, { name, ...terms }) => addWatch(app, socket, name, terms)),
  }),
  operation({
    name: "update_watch",
    route: "POST /watches/update",
    summary: "Change a watch, or pause or resume it",
    input: requests.watchUpdate,
    output: replies.Fleets,
    caution: async (_, { name, socket: __, ...changes }) =>
      changes.enabled === false
        ? null
        : `This changes what the watch ${name} starts: ${JSON.stringify(changes)}`,
    run: onFleet((app, socket, { name, ...changes }) => changeWatch(app, socket, name, changes)),
  }),
  operation({
    name: "try_watch",
    route: null,
    summary: "Say what a watch would start now, and start nothing",
    input: requests.watch,
    output: z.object({ take: items, waiting: items, skipped: items }),
    async run({ app }, { socket, name }) {
      const { take, waiting, skipped } = await dryRun(app, await chooseSocket(app, socket), name);
      const brief = (found: typeof take): z.output<typeof items> =>
        found.map(({ id, title }) => ({ id, title }));
      return { take: brief(take), waiting: brief(waiting), skipped: brief(skipped) };
    },
  }),
  operation({
    name: "remove_watch",
    route: "POST /watches/remove",
    summary: "Remove a watch",
    input: requests.watch,
    output: replies.Fleets,
    destructive: true,
    caution: async (_, { name }) =>
      `This removes the watch ${name}, with its query and instructions.`,
    run: onFleet((app, socket, { name }) => removeWatch(app, socket, name)),
  }),
  operation({
    name: "add_note",
    route: "POST /notes/add",
    summary: "Keep a plan, a wait or a correction where it outlasts this conversation",
    input: requests.noteAdd,
    output: replies.Fleets,
    run: onFleet(addNote),
  }),
  operation({
    name: "resolve_note",
    route: "POST /notes/resolve",
    summary: "Mark a note as no longer holding",
    input: requests.note,
    output: replies.Fleets,
    run: onFleet((app, socket, { note }) => resolveNote(app, socket, note)),
  }),
];
