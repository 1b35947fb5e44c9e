import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { agentEnv } from "../../adapters/agents/environment.ts";
import { packageFile } from "../../adapters/files/package-file.ts";
import { Git } from "../../adapters/git/git.ts";
import { requireRepository } from "../../adapters/git/repository.ts";
import { childEnv } from "../../adapters/process/environment.ts";
import { FALL_BACK_TO_SHELL, hooked, openPane, shellLine } from "../../adapters/tmux/launch.ts";
import { programName } from "../../adapters/tmux/liveness.ts";
import { listPanes, type Pane } from "../../adapters/tmux/panes.ts";
import { literal, type Tmux } from "../../adapters/tmux/tmux.ts";
import type { AgentFlags } from "../../app/agents.ts";
import { resolveTerminalAgent } from "../../app/agents.ts";
import type { App } from "../../app/app.ts";
import { loadConfig } from "../../app/config/load.ts";
import { DroverError, InputError } from "../../kernel/errors.ts";
import { remedy } from "../../kernel/remedy.ts";
import { isUnderWay } from "../../kernel/run.ts";
import { pointAt } from "../change/fab/archive.ts";
import { takeOverFolder } from "../change/fab/take-over.ts";
import { CHANGES_DIR } from "../change/machine/survey.ts";
import { openChangeFor } from "../change/open.ts";
import { changeState } from "../change/record.ts";
import { type ChangeFlags, startChange } from "../change/start.ts";
import { fleetState } from "./fleet.ts";
import { enrol } from "./panes.ts";
import { inferSession } from "./session.ts";
import { MADE_BY_DROVER, Survey } from "./survey.ts";
import { branchNamed, knownChange } from "./target.ts";
import type { PaneView } from "./view.ts";

export interface Placing {
  readonly session?: string | undefined;
  readonly autoAnswer?: boolean | undefined;
  /** Asked when the evidence does not decide. Null is no answer. */
  choose(because: string, sessions: readonly string[]): Promise<string | null>;
}

export type Spawn = PaneView & { readonly because: string };

interface Window {
  readonly session: string;
  readonly name: string;
  readonly cwd: string;
  readonly dir: string;
  readonly env: NodeJS.ProcessEnv;
  readonly script: readonly string[];
  readonly labels: Readonly<Record<string, string>>;
}

/** By the session's id, because tmux would take a name for the start of a longer one. */
async function sessionId(tmux: Tmux, name: string): Promise<string> {
  const pane = (await listPanes(tmux)).find(({ session }) => session === name);
  if (pane) return pane.sessionId;
  throw new InputError("unknown_session", `There is no session ${name}.`, {
    remedies: [remedy("List the sessions and their panes", "map_panes", {})],
  });
}

async function openWindow(
  tmux: Tmux,
  { session, name, cwd, script, ...rest }: Window,
): Promise<Pane> {
  const target = `${await sessionId(tmux, session)}:`;
  const how = ["new-window", "-t", target, "-n", literal(`»${name}`), "-c", literal(cwd)];
  // Ctrl-C is for the program, and must not end the script before its shell.
  const pane = await openPane(tmux, {
    ...rest,
    how,
    script: ["trap : INT", ...script, FALL_BACK_TO_SHELL],
  });
  if (pane) return pane;
  throw new DroverError("pane_gone", `The window for ${name} closed as soon as it opened.`);
}

/** A window in which Drover runs a change, and which is then a shell in its worktree. */
export async function hostChange(app: App, tmux: Tmux, id: string, session: string): Promise<Pane> {
  const { repo, worktree } = changeState(await app.engine.view(id)).params.site;
  return openWindow(tmux, {
    ...{ session, name: id, cwd: repo.root, dir: app.home.runDir(id) },
    env: { ...childEnv(app.env), ...(app.env.DROVER_HOME && { DROVER_HOME: app.home.dir }) },
    script: [
      shellLine([process.execPath, packageFile("bin", "drover.js"), "resume", id]),
      `${shellLine(["cd", worktree])} 2>/dev/null`,
    ],
    labels: { run: id, role: "host" },
  });
}

/** Settled before anything is stored or made. */
async function place(
  app: App,
  tmux: Tmux,
  repo: string,
  { session, choose }: Placing,
): Promise<{ survey: Survey; session: string; because: string }> {
  const config = await loadConfig(app.env, null);
  const survey = new Survey(app, config);
  if (session !== undefined) {
    await sessionId(tmux, session);
    return { survey, session, because: `Session ${session}, as you asked.` };
  }
  const state = await fleetState(app, tmux.socket);
  const setting = config.operator.session ?? state.session;
  const inferred = await inferSession(
    app,
    { tmux, survey },
    { repo, entries: Object.values(state.entries), setting },
  );
  if (inferred.session !== null) return { survey, ...inferred };
  const chosen = await choose(inferred.because, inferred.candidates);
  if (chosen !== null)
    return { survey, session: chosen, because: `Session ${chosen}, as you chose.` };
  throw new InputError("session_unclear", inferred.because, {
    remedies: [remedy("Name a session", "repeat_with", { session: null })],
  });
}

/** Runs a change that exists, or a new one for a request, in a window of its own. */
export async function spawnChange(
  app: App,
  tmux: Tmux,
  text: string,
  flags: ChangeFlags & Placing,
): Promise<Spawn> {
  const isId = /^[a-z][a-z\d]{7}$|^\d{6}-\w{4}-\S+$/.test(text);
  const known = (isId ? await knownChange(app, text) : null) ?? (await openChangeFor(app, text));
  const repo = known?.run?.repo ?? (await requireRepository(app.cwd, app.env)).root;
  const { survey, session, because } = await place(app, tmux, repo, flags);
  if (known?.run && (await survey.run(known.run.id))?.ownerPid)
    throw new InputError("run_owned", `${known.run.id} is running already.`, {
      remedies: [remedy("Follow it", "follow_run", { id: known.run.id })],
    });
  const { id } =
    known?.run ??
    (await (known?.folder
      ? takeOverFolder(app, known.folder, flags)
      : startChange(app, { ...flags, text })));
  const stopStage = changeState(await app.engine.view(id)).settings.until;
  const wishes = { stopStage, autoAnswer: flags.autoAnswer ?? true };
  const enrolment = await survey.enrolment(await hostChange(app, tmux, id, session), wishes);
  return { ...(await enrol(app, tmux.socket, enrolment, true)), because };
}

/** Opens the repository's own agent for a person: here, or in a worktree of a change or a branch. */
export async function openAgent(
  app: App,
  tmux: Tmux,
  name: string | undefined,
  flags: AgentFlags & Placing,
): Promise<Spawn> {
  const known = name === undefined ? null : await knownChange(app, name);
  const root = known?.run?.repo ?? (await requireRepository(app.cwd, app.env)).root;
  const agent = resolveTerminalAgent({
    config: await loadConfig(app.env, root),
    env: app.env,
    root,
    flags,
  });
  const { survey, session, because } = await place(app, tmux, root, flags);
  if (known?.run && (!known.run.worktree || isUnderWay(known.run)))
    throw new InputError("no_worktree", `${known.name} is running, or has no worktree.`, {
      remedies: [remedy("Join its agent", "attach_run", { id: known.name })],
    });
  const branch =
    name === undefined || known?.run ? null : (known?.name ?? (await branchNamed(app, name)).name);
  const cwd =
    known?.run?.worktree ?? (branch === null ? root : await worktreeFor(app, root, branch));

  const dir = join(app.home.cache, "panes", randomUUID());
  const env = agentEnv(agent, app.env);
  const hooks = await hooked(agent.pane?.program ?? null, dir, env);
  const model = agent.model && agent.pane?.program ? ["--model", agent.model] : [];
  const pane = await openWindow(tmux, {
    ...{ session, name: basename(cwd), cwd, dir, env: { ...env, ...hooks.env }, labels: {} },
    script: [shellLine([...agent.command, ...hooks.args, ...model])],
  });
  const { autoAnswer } = flags;
  const enrolment = await survey.enrolment(
    { ...pane, cwd },
    autoAnswer === undefined ? {} : { autoAnswer },
  );
  const occupant = programName(agent.command);
  return { ...(await enrol(app, tmux.socket, { ...enrolment, occupant }, true)), because };
}

/** Where the branch is checked out, or else a new worktree beside the repository. */
async function worktreeFor(app: App, root: string, branch: string): Promise<string> {
  const git = Git.at(root, app.env);
  const there = await git.run(["for-each-ref", "--format=%(worktreepath)", `refs/heads/${branch}`]);
  if (there) return there;
  const path = join(`${root}.worktrees`, branch.replaceAll("/", "-"));
  const exists = await git.run([
    "for-each-ref",
    `refs/heads/${branch}`,
    `refs/remotes/*/${branch}`,
  ]);
  await git.run([
    "worktree",
    "add",
    "--quiet",
    ...(exists ? [path, branch] : ["-b", branch, path]),
  ]);
  await writeFile(
    join(await git.in(path).run(["rev-parse", "--absolute-git-dir"]), MADE_BY_DROVER),
    "",
  );
  if (existsSync(join(path, CHANGES_DIR, branch))) await pointAt(path, branch);
  return path;
}
