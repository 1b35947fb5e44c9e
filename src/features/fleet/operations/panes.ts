import { operation } from "../../../operations/operation.ts";
import { requireTmux } from "../fleet.ts";
import { paneMap } from "../map.ts";
import { askingPanes, chooseSocket } from "../overview.ts";
import { answerPane, enrolPane, type PaneAnswer, type Routing, routeCommand } from "../panes.ts";
import type { EnrolOptions } from "../survey.ts";
import { type OfFleet, onFleet } from "./on-fleet.ts";

type OfPane = OfFleet & { readonly pane: string };

export const MAP_PANES = operation({
  name: "map_panes",
  route: null,
  forAgents: true,
  summary: "Every pane of the tmux server, enrolled or not, with its agent and its change",
  input: ({ requests }) => requests.fleet,
  output: ({ z }) => z.object({ panes: z.array(z.unknown()) }),
  async run(app, { socket }: OfFleet) {
    const tmux = requireTmux(app.env, socket);
    // A socket that is mistyped must not read as a server with no panes.
    await tmux.run(["has-session"]);
    return { panes: await paneMap(app, tmux) };
  },
  reply: async ({ app, perform }, { socket }) =>
    perform({ socket: await chooseSocket(app, socket) }),
});

export const ENROL_PANE = operation({
  name: "enrol_pane",
  route: "POST /panes/enrol",
  summary: "Have the operator watch a pane",
  input: ({ requests }) => requests.paneEnrol,
  output: ({ replies }) => replies.Fleets,
  caution: async (_, { pane, autoAnswer }) =>
    autoAnswer ? `This lets the operator answer the routine questions of ${pane} by itself.` : null,
  run: (app, { socket, pane, ...wishes }: OfPane & EnrolOptions) =>
    enrolPane(app, socket, pane, wishes),
  reply: onFleet,
});

export const ANSWER_PANE = operation({
  name: "answer_pane",
  route: "POST /panes/answer",
  summary: "Answer the question on a pane's screen with the person's own choice",
  input: ({ requests }) => requests.paneAnswer,
  output: ({ replies }) => replies.Fleets,
  destructive: true,
  async caution(app, { pane, mark, answer }) {
    const asked = (await askingPanes(app)).find(({ question }) => question?.mark === mark);
    return `This answers ${pane} with ${JSON.stringify(answer)}.\n${asked?.question?.text ?? ""}`.trim();
  },
  run: (app, { socket, pane, ...answer }: OfPane & PaneAnswer) =>
    answerPane(app, socket, pane, answer),
  reply: onFleet,
});

export const SEND_TO_PANE = operation({
  name: "send_to_pane",
  route: "POST /panes/send",
  summary: "Type a request or a command to the idle agent in a pane",
  input: ({ requests }) => requests.paneSend,
  output: ({ replies }) => replies.Fleets,
  caution: async (_, { pane, text, force }) =>
    force
      ? `This types into ${pane} even if its agent is busy or asking something:\n${text}`
      : null,
  run(app, request: OfPane & Pick<Routing, "text"> & Partial<Routing>) {
    const { socket, pane, text, force = false } = request;
    const { confirm = async () => false, announce = () => {} } = request;
    return routeCommand(app, socket, pane, { text, force, confirm, announce });
  },
  reply: onFleet,
});

export const PANES = [MAP_PANES, ENROL_PANE, ANSWER_PANE, SEND_TO_PANE];
