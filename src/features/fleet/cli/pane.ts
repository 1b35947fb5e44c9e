import type { Tmux } from "../../../adapters/tmux/tmux.ts";
import { openApp } from "../../../app/open.ts";
import { commandFor } from "../../../cli/command.ts";
import { EXIT, type Invocation } from "../../../cli/invocation.ts";
import { safe } from "../../../cli/render/style.ts";
import { type SocketFlag, socketOf } from "../../../cli/socket.ts";
import { wordsOrStdin } from "../../../cli/stdin.ts";
import type { TerminalUi } from "../../../steps/agent.ts";
import type { StartFlags } from "../../change/cli/do.ts";
import { requireTmux } from "../fleet.ts";
import { sweep } from "../map.ts";
import { ANSWER_PANE, ENROL_PANE, MAP_PANES, SEND_TO_PANE } from "../operations/panes.ts";
import { operatorPid } from "../operator/service.ts";
import { removePane } from "../panes.ts";
import type { Placing, Spawn } from "../spawn.ts";
import type { EnrolOptions } from "../survey.ts";
import type { PaneView } from "../view.ts";
import { mapLines, NO_OPERATOR, sweepLines } from "./render.ts";

type PlacingFlags = SocketFlag & Omit<Placing, "choose">;

const tmuxOf = (invocation: Invocation, flags: SocketFlag): Tmux =>
  requireTmux(invocation.env, socketOf(invocation, flags));

export const map = commandFor(MAP_PANES, async (invocation, { perform }, flags: SocketFlag) => {
  const { panes } = await perform({ socket: socketOf(invocation, flags) });
  invocation.print({ panes }, (style) => mapLines(style, panes));
  return EXIT.succeeded;
});

export async function questions(
  invocation: Invocation,
  flags: SocketFlag & { panes?: string[] },
): Promise<number> {
  const tmux = tmuxOf(invocation, flags);
  // Panes that are named are each reported as unread. With none, silence would mean no questions.
  if (!flags.panes) await tmux.run(["has-session"]);
  const found = await sweep(openApp(invocation), tmux, flags.panes?.filter(Boolean));
  invocation.print(found, (style) => sweepLines(style, found));
  return EXIT.succeeded;
}

function enrolled(invocation: Invocation, tmux: Tmux, view: PaneView | Spawn): number {
  const { pane, change, autoAnswer } = view;
  const isWatched = operatorPid(openApp(invocation), tmux) !== null;
  invocation.print(view, () => [
    ...("because" in view ? [safe(view.because)] : []),
    safe(
      `Enrolled ${pane}${change ? `, for ${change}` : ""}. ${autoAnswer ? "Its routine questions are answered." : "Its questions are left to you; --auto-answer changes that."}`,
    ),
    ...(isWatched ? [] : [NO_OPERATOR]),
  ]);
  return EXIT.succeeded;
}

export const enrol = commandFor(
  ENROL_PANE,
  async (invocation, { perform }, name: string, flags: SocketFlag & EnrolOptions) => {
    const tmux = tmuxOf(invocation, flags);
    return enrolled(invocation, tmux, await perform({ ...flags, socket: tmux.socket, pane: name }));
  },
);

export async function remove(
  invocation: Invocation,
  name: string,
  flags: SocketFlag,
): Promise<number> {
  const pane = await removePane(openApp(invocation), tmuxOf(invocation, flags).socket, name);
  invocation.print({ pane }, () => [`${pane} is no longer watched.`]);
  return EXIT.succeeded;
}

export const send = commandFor(
  SEND_TO_PANE,
  async (
    invocation,
    { perform },
    name: string,
    words: string[],
    flags: SocketFlag & { force?: boolean },
  ) => {
    const pane = await perform({
      socket: tmuxOf(invocation, flags).socket,
      pane: name,
      text: (await wordsOrStdin(words)).join(" ").replaceAll("\r\n", "\n").trimEnd(),
      force: flags.force,
      announce: (text) => invocation.tell([safe(text)]),
      async confirm(why) {
        if (!invocation.interactive) return false;
        const { confirm } = await import("@clack/prompts");
        return (await confirm({ message: `${why} Send it anyway?`, initialValue: false })) === true;
      },
    });
    invocation.print({ pane, sent: true }, () => [`${pane} has taken it.`]);
    return EXIT.succeeded;
  },
);

export const answer = commandFor(
  ANSWER_PANE,
  async (
    invocation,
    { perform },
    name: string,
    words: string[],
    flags: SocketFlag & { mark?: string },
  ) => {
    const given = { answer: words.join(" "), mark: flags.mark };
    const done = await perform({ ...given, socket: tmuxOf(invocation, flags).socket, pane: name });
    invocation.print(done, () => [safe(`${done.pane}: '${done.question}' → ${done.answer}`)]);
    return EXIT.succeeded;
  },
);

function chooser({ interactive }: Invocation): Placing["choose"] {
  return async (because, sessions) => {
    if (!interactive || sessions.length === 0) return null;
    const { select, isCancel } = await import("@clack/prompts");
    const options = sessions.map((value) => ({ value, label: safe(value) }));
    const chosen = await select({ message: safe(`${because} Which should it open in?`), options });
    return isCancel(chosen) ? null : chosen;
  };
}

export async function spawn(
  invocation: Invocation,
  words: string[],
  flags: StartFlags & PlacingFlags,
): Promise<number> {
  const [{ spawnChange }, { changeFlags }] = [
    await import("../spawn.ts"),
    await import("../../change/cli/do.ts"),
  ];
  const tmux = tmuxOf(invocation, flags);
  const text = (await wordsOrStdin(words)).join(" ");
  const all = { ...(await changeFlags(invocation, flags)), choose: chooser(invocation) };
  return enrolled(invocation, tmux, await spawnChange(openApp(invocation), tmux, text, all));
}

export async function open(
  invocation: Invocation,
  name: string | undefined,
  flags: PlacingFlags,
): Promise<number> {
  const { openAgent } = await import("../spawn.ts");
  const tmux = tmuxOf(invocation, flags);
  const all = { ...flags, choose: chooser(invocation) };
  return enrolled(invocation, tmux, await openAgent(openApp(invocation), tmux, name, all));
}

export async function hooks(
  invocation: Invocation,
  agent: TerminalUi,
  flags: { remove?: boolean },
): Promise<number> {
  const { setHooks } = await import("../hooks.ts");
  const installed = !flags.remove;
  const file = await setHooks(invocation.env, agent, installed);
  const next =
    agent === "codex"
      ? "Start it with --no-daemon, and trust them when it asks."
      : "They apply from its next start.";
  invocation.print({ agent, file, installed }, () => [
    safe(
      installed
        ? `Drover's hooks are in ${file}. ${next}`
        : `${file} has none of Drover's hooks now.`,
    ),
  ]);
  return EXIT.succeeded;
}
