import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Git } from "../../adapters/git/git.ts";
import { hasExited } from "../../adapters/tmux/liveness.ts";
import { hookedState, type Pane } from "../../adapters/tmux/panes.ts";
import { agentState } from "../../adapters/tmux/state.ts";
import type { App } from "../../app/app.ts";
import { loadConfig } from "../../app/config/load.ts";
import { DroverError, InputError, invariant } from "../../kernel/errors.ts";
import { remedy } from "../../kernel/remedy.ts";
import { choiceNamed, describeReply, type Prompt, type Reply } from "../../steps/pane-prompt.ts";
import { pointAt } from "../change/fab/archive.ts";
import { CHANGES_DIR } from "../change/machine/survey.ts";
import { fleetState, outcomeOf, requireTmux, type Socket, tellFleet, untilFleet } from "./fleet.ts";
import { readPanes, redacted } from "./look.ts";
import { type Enrolment, hasJob } from "./machine/state.ts";
import { type EnrolOptions, Survey } from "./survey.ts";
import { findPane, knownChange, PANE_ID } from "./target.ts";
import { fleetView, type PaneView } from "./view.ts";

// What a person does to a pane. An agent of Drover's may do none of it, or it could approve itself.

async function aimAt(
  app: App,
  socket: Socket,
  name: string,
): Promise<{ survey: Survey; pane: Pane }> {
  const survey = new Survey(app, await loadConfig(app.env, null));
  return { survey, pane: await findPane(app, requireTmux(app.env, socket), survey, name) };
}

export async function enrolPane(
  app: App,
  socket: Socket,
  name: string,
  wishes: EnrolOptions,
): Promise<PaneView> {
  const { survey, pane } = await aimAt(app, socket, name);
  const change = wishes.change ? (await knownChange(app, wishes.change))?.name : null;
  if (change === undefined)
    throw new InputError("unknown_run", `There is no change "${wishes.change}".`, {
      remedies: [remedy("List the changes", "list_changes", {})],
    });
  return enrol(app, socket, await survey.enrolment(pane, { ...wishes, change }));
}

export async function enrol(
  app: App,
  socket: Socket,
  enrolment: Enrolment,
  spawned = false,
): Promise<PaneView> {
  const { pane } = enrolment;
  await tellFleet(app, socket, { type: "enrol", enrolment, spawned });
  const state = await untilMarked(app, socket, pane);
  const view = fleetView(state).panes.find((it) => it.pane === pane);
  if (view) return view;
  const message = `Pane ${pane} was let go at once, as it has no live agent or its change is complete.`;
  throw new DroverError("pane_gone", message, {
    remedies: [remedy("See which", "get_operator_log", {})],
  });
}

const untilMarked = (app: App, socket: Socket, pane: string): ReturnType<typeof fleetState> =>
  untilFleet(
    app,
    socket,
    (it) => !hasJob(it, (job) => job.do === "mark" && job.pane === pane) && it,
  );

/** By its id or its change, whether or not the pane is still there. */
export async function removePane(app: App, socket: Socket, name: string): Promise<string> {
  const entries = Object.values((await fleetState(app, socket)).entries);
  const known = PANE_ID.test(name) ? name : entries.find(({ change }) => change === name)?.pane;
  const pane = known ?? (await aimAt(app, socket, name)).pane.id;
  await tellFleet(app, socket, { type: "remove", pane });
  await untilMarked(app, socket, pane);
  return pane;
}

/** Typing into a pane enrols it. An id that tmux has given to another pane gets nothing. */
async function entryFor(app: App, socket: Socket, survey: Survey, pane: Pane): Promise<Enrolment> {
  const entry = (await fleetState(app, socket)).entries[pane.id];
  if (entry && entry.birth !== pane.birth) {
    const message = `The pane that was enrolled as ${pane.id} is gone, and another has its id. Nothing was sent.`;
    throw new InputError("pane_gone", message, {
      remedies: [remedy("Enrol the new one", "enrol_pane", { pane: pane.id })],
    });
  }
  if (pane.role === "host")
    throw new InputError(
      "not_an_agent",
      `${pane.id} runs Drover itself. Answer or steer its run.`,
      {
        remedies: [
          remedy("Answer it", "answer_step", { id: pane.run }),
          remedy("Steer it", "steer_run", { id: pane.run }),
        ],
      },
    );
  if (hasExited(pane, [...survey.agents, entry?.occupant ?? ""]))
    throw new InputError(
      "agent_exited",
      `${pane.id} is at a shell, with no agent. Nothing was sent.`,
    );
  return entry ?? survey.enrolment(pane);
}

async function deliver(
  app: App,
  socket: Socket,
  enrolment: Enrolment,
  what:
    | { type: "reply"; prompt: Prompt; reply: Reply }
    | { type: "route"; text: string; confirmed: boolean },
): Promise<void> {
  const [{ pane }, ticket] = [enrolment, randomUUID()];
  if (!(await fleetState(app, socket)).entries[pane])
    await tellFleet(app, socket, { type: "enrol", enrolment, spawned: false });
  await tellFleet(app, socket, { ...what, pane, ticket });
  const { code, message, remedies } = await outcomeOf(app, socket, ticket);
  if (code !== "sent") throw new DroverError(`send_${code}`, message, { remedies });
}

export interface PaneAnswer {
  /** An option's label or number, or for a question with no options, a line of text. */
  readonly answer: string;
  /** The question's mark, as it was shown to whoever answers. */
  readonly mark?: string | undefined;
}

export async function answerPane(
  app: App,
  socket: Socket,
  name: string,
  { answer, mark }: PaneAnswer,
): Promise<{ pane: string; question: string; answer: string }> {
  const { survey, pane } = await aimAt(app, socket, name);
  const entry = await entryFor(app, socket, survey, pane);
  const shown = (await readPanes(requireTmux(app.env, socket), [pane])).get(pane.id)?.prompt;
  if (!shown || (mark !== undefined && mark !== shown.mark)) {
    const message = `${pane.id} is not asking that now. Nothing was sent.`;
    throw new InputError("no_question", message, {
      remedies: [remedy("See what it asks", "list_pane_questions", {})],
    });
  }
  const prompt = redacted(app, shown);
  const reply = replyTo(prompt, answer);
  await deliver(app, socket, entry, { type: "reply", prompt, reply });
  return { pane: pane.id, question: prompt.summary, answer: describeReply(prompt, reply) };
}

function replyTo(prompt: Prompt, answer: string): Reply {
  const { choices, kind, summary } = prompt;
  const choice = choiceNamed(
    prompt,
    kind === "confirm" ? answer.replace(/^(y)es$|^(n)o$/i, "$1$2") : answer,
  );
  if (choice !== null && choices[choice]?.effect === "words")
    throw new InputError("bad_answer", "That option opens a field. Pick it in the pane itself.");
  if (choice !== null) return { choice };
  if (choices.length === 0 && kind === "open" && answer.trim()) return { text: answer };
  const ways = choices.map(({ label }, index) => `${index + 1} (${label})`).join(", ");
  // An answer is logged, and this one may be a password.
  const next = ways
    ? `Answer with one of: ${ways}.`
    : kind === "open"
      ? "Say something."
      : "Type it in the pane itself.";
  throw new InputError("bad_answer", `That does not answer '${summary}'. ${next}`);
}

export interface Routing {
  readonly text: string;
  /** Asked unless the agent is idle. */
  confirm(why: string): Promise<boolean>;
  readonly force: boolean;
  announce(text: string): void;
}

export async function routeCommand(
  app: App,
  socket: Socket,
  name: string,
  routing: Routing,
): Promise<string> {
  const { text, confirm, force, announce } = routing;
  if (text.trim() === "")
    throw new InputError("empty_request", "There is nothing to send. Say what.");
  const { survey, pane } = await aimAt(app, socket, name);
  const entry = await entryFor(app, socket, survey, pane);
  const reading = (await readPanes(requireTmux(app.env, socket), [pane])).get(pane.id);
  const state = reading ? agentState(hookedState(pane), reading, Date.now()) : null;
  const why = `The agent in ${pane.id} is ${state ?? "in an unknown state"}.`;
  const confirmed = force || (state !== "idle" && (await confirm(why)));
  if (state !== "idle" && !confirmed)
    throw new InputError("agent_busy", `${why} Nothing was sent. Wait until it is idle.`, {
      remedies: [remedy("Send it all the same", "repeat_with", { force: true })],
    });
  await align(app, { survey, pane, entry }, announce);
  announce(`Sending to ${pane.id}.`);
  await deliver(app, socket, entry, { type: "route", text, confirmed });
  return pane.id;
}

/** Makes the pane's change its checkout's active one, on its branch. A run sees to its own. */
async function align(
  app: App,
  { survey, pane, entry: { change, pane: id } }: { survey: Survey; pane: Pane; entry: Enrolment },
  announce: Routing["announce"],
): Promise<void> {
  const { worktree, branch, change: active } = await survey.locate(pane);
  if (change === null || (await survey.run(change))) return;
  if (!worktree || !existsSync(join(worktree, CHANGES_DIR, change)))
    throw new InputError(
      "wrong_change",
      `${id} is no longer in a checkout of ${change}. Nothing was sent.`,
    );
  invariant(!change.startsWith("-"), "a change's folder is named like a flag");
  if (branch !== change) {
    const git = Git.at(worktree, app.env);
    const exists = await git.ask([
      "for-each-ref",
      `refs/heads/${change}`,
      `refs/remotes/*/${change}`,
    ]);
    if (exists && branch === null && !(await git.ask(["for-each-ref", "--contains", "HEAD"])))
      throw new InputError(
        "wrong_change",
        `${worktree} has commits that are on no branch, and a switch to ${change} would leave them behind. Nothing was sent. Put them on a branch first.`,
      );
    announce(`Switching ${worktree} to the branch ${change}.`);
    await git.run(["switch", "--quiet", ...(exists ? [] : ["--create"]), change]);
  }
  if (active === change) return;
  announce(`Making ${change} the active change in ${worktree}.`);
  await pointAt(worktree, change);
}
