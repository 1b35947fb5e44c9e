import { renderPrompt } from "../../src/adapters/agents/prompt.ts";
import { hashOf } from "../../src/adapters/files/store.ts";
import { stepsOf } from "../../src/app/views/steps.ts";
import { EXIT } from "../../src/cli/invocation.ts";
import { replyFacts } from "../../src/steps/agent.ts";
import { ROOT } from "./scratch.ts";

// What lets a run in the driver be tested in the words of a `scratch`.

export function worldInMemory() {
  const texts = new Map();
  const blobs = {
    put: async (text) => texts.set(hashOf(text), text) && hashOf(text),
    get: async (hash) => texts.get(hash),
    path: String,
    fetch: async () => {},
  };
  const meter = { standing: async () => ({ used: { run: { turns: 4, tokens: 0, usd: 1.5 } } }) };
  return { env: {}, blobs, meter, promptsDir: `${ROOT}prompts`, redact: (text) => text };
}

/** A driven run as the engine would give it. */
export function recordOf(kind, { run, summary, events }) {
  const stored = events.map((event) => ({ event, at: 0 })).reverse();
  const listing = { id: run.id, kind, children: [], createdAt: 0, updatedAt: 0, ownerPid: null };
  return { ...listing, run, summary, newestEvents: () => stored };
}

/** A driven run as a command would print it, with that command's exit code. */
export function printed(d) {
  const { summary, questions } = d;
  const steps = stepsOf(recordOf(null, d), { limit: Number.POSITIVE_INFINITY, blobPath: String });
  return { ...summary, ...steps, question: questions[0] ?? null, code: EXIT[summary.status] };
}

/** An agent that gets the real prompts. `act` gives its reply, or an Error for a turn that fails. */
export function agentInMemory(world, act) {
  const all = [];
  const calls = (step) => all.filter((call) => !step || call.step === step);
  async function takeTurn(spec) {
    const { provider, account, model, effort } = spec.agent;
    const id = spec.session?.id ?? `session-${all.length}`;
    const prompt = await renderPrompt(withDiffs(spec.prompt), { world, call: spec });
    all.push({ step: spec.step, provider, model, session: id, prompt });
    const said = act({ ...all.at(-1), n: calls(spec.step).length }, spec);
    const session = { provider, account, model, effort, id, carry: {} };
    const turn = { session, model, usage: null, denials: [] };
    if (said instanceof Error) {
      const reason = { code: "agent_failed", message: said.message };
      return { ...turn, end: "failed", reason, reply: null, gist: "" };
    }
    const text = typeof said === "string" ? said : "Done.";
    const reply = await world.blobs.put(text);
    return { ...turn, end: "completed", reason: null, reply, ...replyFacts(text) };
  }
  return { calls, takeTurn };
}

/** A tree is its files as JSON. */
export function snapshotOf(files, documents = {}) {
  const tree = JSON.stringify(files);
  return { commit: tree, tree, documents, furniture: [], leftOut: [] };
}

export const STARTING = {
  base: () => ({ name: "main", branch: "main", commit: "{}", tree: "{}", dirty: null }),
  worktree: () => snapshotOf({}),
};

/** With no git, a diff is each file of its newer tree. */
const withDiffs = (text) =>
  JSON.parse(JSON.stringify(text), (_, it) =>
    it?.diff?.to ? Object.values(JSON.parse(it.diff.to)).map((file) => `+${file}`) : it,
  );
