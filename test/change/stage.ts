import { resolveAgents } from "../../src/app/agents.ts";
import { toConfig } from "../../src/app/config/load.ts";
import { DEFAULTS } from "../../src/app/config/schema.ts";
import { Home } from "../../src/app/home.ts";
import { viewRun } from "../../src/app/views/run.ts";
import { preferenceIn } from "../../src/features/change/attempts/handlers.ts";
import { attemptsAsked } from "../../src/features/change/attempts/start.ts";
import { documentFacts } from "../../src/features/change/handlers/documents.ts";
import { judge } from "../../src/features/change/handlers/judge.ts";
import { describeOffer } from "../../src/features/change/handlers/ship/description.ts";
import { historyOf } from "../../src/features/change/history.ts";
import { change } from "../../src/features/change/kind.ts";
import { changeMachine } from "../../src/features/change/machine/machine.ts";
import { DOCUMENTS } from "../../src/features/change/machine/survey.ts";
import { resumeCommand } from "../../src/features/change/resume.ts";
import { storeChange } from "../../src/features/change/start.ts";
import { LOCAL } from "../../src/steps/forge.ts";
import { drive } from "../support/driver.ts";
import {
  agentInMemory,
  printed,
  recordOf,
  STARTING,
  snapshotOf,
  worldInMemory,
} from "../support/in-memory.ts";
import { withUsualWork } from "../support/usual-work.cjs";

const location = { root: "/nowhere/repo", gitDir: "/nowhere/repo/.git", dir: "" };
const env = { DROVER_HOME: "/nowhere/home" };

const provider = () => ({ command: [process.execPath] });
const USUAL = { check: "check", agent: { session: "mine" }, providers: { mine: provider() } };

export const PUBLISHED = {
  publication: { pr: null, stat: "1 file", look: "git show it", merge: "git merge it" },
  pull: { number: 1, url: null },
  asked: null,
};

/**
 * A change in memory. Its config, its prompts and the judging of its documents are the real ones.
 * The check fails while a file named `broken` exists. `finds` adds to a proof that passes, given its files,
 * and `effects` replace the usual results.
 */
export function stage({
  agent: script = {},
  config: own = {},
  finds = () => ({}),
  effects: others = {},
  forge = LOCAL,
} = {}) {
  const trees = [DEFAULTS, USUAL, typeof own === "function" ? own({ provider }) : own];
  const config = toConfig(trees.map((tree) => ({ tree })));
  const world = worldInMemory();
  const [files, documents, commits] = [{}, {}, []];
  const attempts = {};
  const placeOf = ({ offshoot }) => attempts[offshoot] ?? { files, documents };
  const { calls, takeTurn } = agentInMemory(world, (call, { clear, workspace }) => {
    const { files, documents } = placeOf(workspace);
    for (const name of clear) delete documents[name];
    const turn = withUsualWork({
      ...call,
      attempt: Number(workspace.offshoot?.split("-")[1] ?? 0),
      write: (name, text) => void Object.assign(files, { [name]: text }),
      doc: (name, text) => void Object.assign(documents, { [name]: text }),
      read: (name) => documents[name],
    });
    return script[call.step] ? script[call.step](turn) : turn[call.step]();
  });

  let described = null;
  const effects = {
    ...STARTING,
    agent: takeTurn,
    survey: (spec) => survey(world, spec, placeOf(spec.workspace)),
    "open-attempt"({ workspace: { offshoot } }) {
      attempts[offshoot] = structuredClone({ files, documents });
      return `refs/${offshoot}`;
    },
    "cross-test": () => [],
    "read-choice"({ workspace: { snapshot }, among }) {
      const read = preferenceIn(documents["choice.json"] ?? "", among);
      const problem = typeof read === "string" ? { code: "malformed_choice", message: read } : null;
      return { snapshot, problem, facts: problem ? null : read };
    },
    async "take-attempt"({ winner }) {
      Object.assign(files, JSON.parse(winner.tree));
      for (const [name, hash] of Object.entries(winner.documents))
        documents[name] = await world.blobs.get(hash);
      return winner;
    },
    proof: (spec) => proof(world, spec, finds),
    commit({ workspace }) {
      const { tree } = workspace.snapshot;
      commits.push(JSON.parse(tree));
      return { shipped: { commit: tree, tree } };
    },
    async publish(offer) {
      described = await describeOffer(world, gitOf(offer), offer, "sim");
      return {
        ...PUBLISHED,
        publication: { ...PUBLISHED.publication, summary: described.summary },
      };
    },
    "merge-change": ({ commit }) => ({ merged: commit }),
    ...others,
  };

  let d = null;
  const engine = {
    start: ({ params }) => {
      d = drive(changeMachine, params, effects);
    },
    view: () => recordOf("change", d),
  };
  const app = { env, home: new Home(env), world, engine, kinds: [change] };
  const after = async (refused) => (refused ? { error: refused } : printed(await d.play()));

  return {
    files,
    documents,
    /** The files of each commit that was made on the branch. */
    commits,
    calls,
    effects,
    world,
    blobs: world.blobs,
    history: () => historyOf(engine.view()),
    driver: () => d,
    /** Its pull request, as it was last published. */
    described: () => described,
    /** `stop` is given the driver, and ends its play early. */
    async do(flags = {}, stop = () => false) {
      const agents = resolveAgents({ config, env, root: location.root, flags });
      const shipping = { forge, withheld: null };
      const start = { id: "sim", location, config, flags, agents, shipping, notes: [] };
      start.attempts = attemptsAsked({ config, env, root: location.root, flags });
      await storeChange(app, start, { text: "Add a greeting" });
      return printed(await d.play(() => stop(d)));
    },
    resume: async (flags = {}) => after(d.send(await resumeCommand(app, "sim", flags))),
    answer: (option, text) => after(d.answer(option, text)),
    send: (command) => after(d.send(command)),
    view: () => viewRun(app, "sim"),
  };
}

/** A repository with no history, in which each file of a commit is one new line. */
function gitOf({ commit }) {
  const stat = Object.keys(JSON.parse(commit)).map((file) => `1\t0\t${file}\0`);
  const run = async (args) => (args.includes("--numstat") ? stat.join("") : "@@ -0,0 +1 @@");
  return { run, list: async () => [] };
}

async function survey(world, { expect, reply, corrected }, { files, documents: byName }) {
  const [documents, stored] = [{}, {}];
  for (const [kind, name] of Object.entries(DOCUMENTS)) {
    documents[kind] = byName[name] ?? null;
    if (name.endsWith(".md") && byName[name]) stored[name] = await world.blobs.put(byName[name]);
  }
  const snapshot = snapshotOf(files, stored);
  const left = {
    dir: "",
    documents,
    tree: snapshot.tree,
    reply,
    corrected,
    submodules: [],
    leftovers: [],
  };
  const { problem = null, ...found } = await judge(world, expect, left);
  const none = { review: null, noChange: null, action: null, hasMemory: false };
  return { snapshot, problem, facts: { ...none, ...documentFacts(documents), ...found } };
}

async function proof({ blobs }, { commit, base }, finds) {
  const { broken: lastLines } = JSON.parse(commit);
  const taken = { commit, tree: commit, ran: ["check"], litter: [] };
  if (!lastLines)
    return { ...taken, verdict: "proven", failure: null, ...(base && finds(JSON.parse(commit))) };
  const output = await blobs.put(lastLines);
  const failure = { command: "check", how: "exited 1", couldNotStart: false, lastLines, output };
  return { ...taken, verdict: "failed", failure };
}
