import { renderPrompt } from "../../src/adapters/agents/prompt.ts";
import { hashOf } from "../../src/adapters/files/store.ts";
import { resolveAgents } from "../../src/app/agents.ts";
import { toConfig } from "../../src/app/config/load.ts";
import { DEFAULTS } from "../../src/app/config/schema.ts";
import { Home } from "../../src/app/home.ts";
import { stepsOf } from "../../src/app/views/steps.ts";
import { EXIT } from "../../src/cli/invocation.ts";
import { documentFacts } from "../../src/features/change/handlers/documents.ts";
import { judge } from "../../src/features/change/handlers/judge.ts";
import { historyOf } from "../../src/features/change/history.ts";
import { changeMachine } from "../../src/features/change/machine/machine.ts";
import { DOCUMENTS } from "../../src/features/change/machine/survey.ts";
import { resumeCommand } from "../../src/features/change/resume.ts";
import { storeChange } from "../../src/features/change/start.ts";
import { LOCAL } from "../../src/steps/forge.ts";
import { drive } from "../support/driver.ts";
import { ROOT } from "../support/scratch.ts";
import { withUsualWork } from "../support/usual-work.cjs";

const LOCATION = { root: "/nowhere/repo", gitDir: "/nowhere/repo/.git", dir: "" };
const ENV = { DROVER_HOME: "/nowhere/home" };

const provider = () => ({ command: [process.execPath] });
const USUAL = { check: "check", agent: { session: "mine" }, providers: { mine: provider() } };

/**
 * A change in memory, with the options and the words of a `scratch`. Its config, its prompts and the
 * judging of its documents are the real ones. A tree is its files as JSON, and the check fails while
 * a file named `broken` exists.
 */
export function stage({ agent: script = {}, config: own = {}, data } = {}) {
  const trees = [DEFAULTS, USUAL, typeof own === "function" ? own({ provider }) : own];
  const config = toConfig(trees.map((tree) => ({ tree })));
  const texts = new Map();
  const blobs = {
    put: async (text) => texts.set(hashOf(text), text) && hashOf(text),
    get: async (hash) => texts.get(hash),
  };
  const world = { env: ENV, blobs, promptsDir: `${ROOT}prompts`, redact: (text) => text };
  const engine = { start() {}, view: record };
  const app = { env: ENV, home: new Home(ENV), world, engine };
  const calls = [];
  let d = null;

  function record() {
    const stored = d.events.map((event) => ({ event, at: 0 })).reverse();
    return { kind: "change", run: d.run, summary: d.summary, newestEvents: () => stored };
  }

  async function rest() {
    const { summary, questions } = await d.play();
    const steps = stepsOf(record(), { limit: Number.POSITIVE_INFINITY, blobPath: String });
    return { ...summary, ...steps, question: questions[0] ?? null, code: EXIT[summary.status] };
  }

  /** A refusal is given as a command prints it. */
  const after = (refused) => (refused ? { error: { code: refused } } : rest());

  const s = {
    files: {},
    documents: {},
    /** The files of each commit that was made on the branch. */
    commits: [],
    calls: (step) => calls.filter((call) => !step || call.step === step),
    history: () => historyOf(record()),
    async do(flags = {}) {
      const agents = resolveAgents({ config, env: ENV, root: LOCATION.root, flags });
      const shipping = { forge: LOCAL, withheld: null };
      const start = { id: "sim", location: LOCATION, config, flags, agents, shipping, notes: [] };
      const { params } = await storeChange(app, start, { text: "Add a greeting" });
      d = drive(changeMachine, params, effects);
      return rest();
    },
    resume: async (flags = {}) => after(d.send(await resumeCommand(app, "sim", flags))),
    answer: (option, text) => after(d.answer(option, text)),
  };

  const snapshot = (documents = {}) => {
    const tree = JSON.stringify(s.files);
    return { commit: tree, tree, documents, furniture: [], leftOut: [] };
  };

  const effects = {
    base: () => ({ name: "main", branch: "main", commit: "{}", tree: "{}", dirty: null }),
    worktree: () => snapshot(),
    async agent(spec) {
      const { step, agent, clear } = spec;
      for (const name of clear) delete s.documents[name];
      const call = {
        step,
        provider: agent.provider,
        model: agent.model,
        session: spec.session?.id ?? `session-${calls.length}`,
        prompt: await renderPrompt(withDiffs(spec.prompt), { world, call: spec }),
      };
      calls.push(call);
      const turn = withUsualWork({
        ...{ ...call, data, n: s.calls(step).length, files: s.files },
        write: (name, text) => void Object.assign(s.files, { [name]: text }),
        doc: (name, text) => void Object.assign(s.documents, { [name]: text }),
        read: (name) => s.documents[name],
      });
      const said = script[step] ? script[step](turn) : turn[step]();
      const gist = typeof said === "string" ? said : "Done.";
      const { account, model, effort } = agent;
      return {
        ...{ end: "completed", reason: null, usage: null, model, denials: [] },
        ...{ gist, reply: await blobs.put(gist) },
        session: { provider: agent.provider, account, model, effort, id: call.session, carry: {} },
      };
    },
    async survey({ expect, reply }) {
      const documents = {};
      const stored = {};
      for (const [kind, name] of Object.entries(DOCUMENTS)) {
        documents[kind] = s.documents[name] ?? null;
        if (name.endsWith(".md") && documents[kind])
          stored[name] = await blobs.put(documents[kind]);
      }
      const left = { dir: "", documents, ...{ reply, submodules: [], leftovers: [] } };
      const { problem = null, ...found } = await judge(world, expect, {
        ...left,
        tree: snapshot().tree,
      });
      const facts = { review: null, noChange: null, action: null, hasMemory: false };
      return {
        snapshot: snapshot(stored),
        problem,
        facts: { ...facts, ...documentFacts(documents), ...found },
      };
    },
    async proof({ commit }) {
      const { broken } = JSON.parse(commit);
      const failure = broken && {
        ...{ command: "check", how: "exited 1", couldNotStart: false },
        ...{ lastLines: broken, output: await blobs.put(broken) },
      };
      const verdict = failure ? "failed" : "proven";
      return {
        commit,
        tree: commit,
        verdict,
        ran: ["check"],
        litter: [],
        failure: failure ?? null,
      };
    },
    commit({
      workspace: {
        snapshot: { tree },
      },
    }) {
      s.commits.push(JSON.parse(tree));
      return { shipped: { commit: tree, tree }, rewritten: [] };
    },
    publish: () => ({ publication: { pr: null }, pull: { number: 1, url: null }, asked: null }),
  };
  return s;
}

/** With no git, a diff is each file of its newer tree. */
const withDiffs = (text) =>
  JSON.parse(JSON.stringify(text), (_, it) =>
    it?.diff?.to ? Object.values(JSON.parse(it.diff.to)).map((file) => `+${file}`) : it,
  );
