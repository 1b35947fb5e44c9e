import { createHash } from "node:crypto";
import { toDefinition } from "../../src/features/loop/declaration.ts";
import { readWrites } from "../../src/features/loop/handlers/reply.ts";
import { loopMachine } from "../../src/features/loop/machine/machine.ts";
import { loopFile } from "../../src/features/loop/schema.ts";
import { replyFacts } from "../../src/steps/agent.ts";
import { drive } from "../support/driver.ts";
import { WATCHING } from "../support/simulated-forge.ts";

// Drives the loop machine, with the real reading of results, through a repository that is a map of
// line counts and a clock that jumps. A verify command is `has PATH` or `lacks PATH`.

export const slice = (path, more) => ({
  item: `Write ${path}`,
  paths: [path],
  verify: `has ${path}`,
  ...more,
});

export const redo = (path, more) => ({
  kind: "redo",
  action: `Mend ${path}`,
  reason: "It is wrong",
  paths: [path],
  verify: `has ${path}`,
  ...more,
});

export const says = (ledger) => ({ ledger: { summary: "Done.", ...ledger } });

export const orders = (...issue) => ({ directives: { summary: "Audited.", issue } });

/** Does its assignment, and plans the next of `paths` that is not there. */
export const worker = (paths) => (turn) => {
  if (turn.converges) return says({ nothing_to_remove: "All of it is used." });
  if (turn.path) turn.files[turn.path] = (turn.files[turn.path] ?? 0) + 1;
  const next = paths.find((path) => !(path in turn.files));
  return says({ next: next ? slice(next) : null, decision: "As advised." });
};

export const accepting = ({ claim }) =>
  claim ? orders({ kind: "accept", boundary: claim, reason: "It holds." }) : orders();

export const numbered = (length) => Array.from({ length }, (_, at) => `f${at + 1}`);

export function stage(
  file = {},
  agents = {},
  {
    cold = false,
    holds = () => false,
    finds,
    hook,
    amend = (proof) => proof,
    forge = { kind: "local" },
  } = {},
) {
  const definition = toDefinition(
    loopFile.parse({ goal: "Reach the goal", rows: { goal: "has goal" }, ...file }),
  );
  const speaker = { provider: "a", account: "a", model: null, effort: null };
  const agent = { ...speaker, driver: "command", allow: [] };
  const params = {
    ...{ title: "Goal", request: "request", definition, filesDir: "/edges", cold, notes: [] },
    site: {
      repo: { root: "/r", gitDir: "/r/.git" },
      branch: "b",
      worktree: "/w",
      documentsDir: "/d",
      furnishing: { setup: [] },
    },
    ...{
      base: {},
      shipping: { forge },
      watching: WATCHING,
      sandboxGaps: {},
      sandboxFallback: null,
      templates: {},
    },
    agents: Object.fromEntries(Object.keys(definition.nodes).map((name) => [name, agent])),
    ...{ checks: [], checkTerms: { dir: "" } },
    limits: {
      maxCycles: 3,
      maxRepairs: 2,
      maxAttempts: 2,
      maxAgents: 8,
      retryDelayMs: 1,
      turnTimeoutMs: 1e7,
    },
  };
  const script = { executor: worker(["goal"]), supervisor: accepting, ...agents };
  const trees = new Map();
  const blobs = new Map();
  const snapshot = (files) => {
    const tree = createHash("sha1")
      .update(JSON.stringify(Object.entries(files).sort()))
      .digest("hex");
    trees.set(tree, { ...files });
    return { commit: tree, tree, documents: {}, furniture: [], leftOut: [] };
  };
  const put = (text) => {
    blobs.set(`blob-${blobs.size}`, text);
    return `blob-${blobs.size - 1}`;
  };
  const flat = (text) => {
    if (typeof text === "string") return text;
    if (Array.isArray(text)) return text.map(flat).filter(Boolean).join("\n");
    return text.blob ? blobs.get(text.blob) : JSON.stringify(text);
  };
  const passes = (command, commit) => {
    const [verb, path] = command.split(" ");
    return path in trees.get(commit) === (verb === "has");
  };

  const world = {
    base: () => ({ name: "main", branch: "main", ...snapshot({}), dirty: null }),
    worktree: () => snapshot({}),
    "loop-seat": ({ workspace: { snapshot: it } }) => ({ commit: it.commit, tree: it.tree }),
    "loop-sweep": ({ commit }) => {
      const sample = finds(trees.get(commit));
      return { finds: sample.length, sample };
    },
    "loop-rollback"({ workspace }) {
      s.files = { ...trees.get(workspace.snapshot.commit) };
      return workspace.snapshot;
    },
    "loop-files"({ live, archive, checkpoint }) {
      for (const name of Object.keys(s.disk)) if (!name.startsWith("archive/")) delete s.disk[name];
      for (const [name, text] of Object.entries(live)) s.disk[name] = flat(text);
      for (const { file, text } of archive) s.disk[file] = `${s.disk[file] ?? ""}${flat(text)}\n`;
      s.longest = Math.max(
        s.longest,
        ...Object.keys(live).map((name) => s.disk[name].split("\n").length),
      );
      return { hashes: {}, sizes: {}, checkpoint };
    },
    agent({ step: node, prompt: text, session, timeoutMs }) {
      const prompt = flat(text);
      const assignment = prompt.split("<assignment>")[1] ?? "";
      const turn = {
        ...{
          node,
          prompt,
          session,
          timeoutMs,
          n: s.of(node).length + 1,
          at: s.now,
          round: s.ledger.round,
        },
        files: node === "executor" ? s.files : {},
        path: /Verify: `has (\S+)`/.exec(assignment)?.[1],
        converges: assignment.includes("loop-converge"),
        claim: /"boundary":"([^"]+)"/.exec(prompt)?.[1],
      };
      s.turns.push(turn);
      const reply = script[node](turn);
      if (reply.deferred) return reply;
      const ended = reply.end
        ? reply
        : {
            end: "completed",
            reason: null,
            reply: put(JSON.stringify(reply)),
            ...replyFacts(String(reply)),
          };
      return {
        session: session ?? { ...speaker, id: `s${s.turns.length}`, carry: {} },
        usage: null,
        reply: null,
        gist: "",
        ...ended,
      };
    },
    async "loop-result"({ workspace, reply, completed, mandate, since }) {
      const saved = since ? snapshot(s.files) : workspace.snapshot;
      const read = completed ? await readWrites(blobs.get(reply), mandate, { put }) : {};
      const problem = read.problems
        ? { code: "result_invalid", message: read.problems.join("\n") }
        : null;
      const before = trees.get(since) ?? s.files;
      const paths = Object.keys({ ...before, ...s.files }).filter(
        (path) => before[path] !== s.files[path],
      );
      const deltas = paths.map((path) => (s.files[path] ?? 0) - (before[path] ?? 0));
      const sum = (sign) => deltas.reduce((total, delta) => total + Math.max(0, sign * delta), 0);
      const diff = since && { paths, added: sum(1), removed: sum(-1), net: sum(1) - sum(-1) };
      return { snapshot: saved, problem, facts: { writes: read.writes ?? null, diff } };
    },
    proof({ checks, commit, base }) {
      const ran = checks.map(({ command }) => command);
      s.ran.push(...ran);
      const command = ran.find((it) => !passes(it, commit));
      const failure = command
        ? { command, how: "exited 1", lastLines: `not so: ${command}` }
        : null;
      const held = !failure && base && holds(trees.get(commit));
      const findings = held
        ? [{ code: "test_skipped", message: "A test is skipped.", file: null }]
        : undefined;
      return amend(
        {
          commit,
          tree: commit,
          ran,
          failure,
          findings,
          verdict: failure ? "failed" : held ? "held" : "proven",
        },
        { base, files: trees.get(commit) },
      );
    },
    commit({ workspace, isRewritten }) {
      const files = trees.get(workspace.snapshot.tree);
      const hooked = hook ? hook(files, isRewritten) : files;
      if (hooked === "message") return { rejected: "o", lastLines: "Too long.", ofMessage: "m" };
      if (!hooked) return { rejected: "o", lastLines: "The hook says no." };
      s.commits.push(hooked);
      return {
        shipped: snapshot(hooked),
        rewritten: Object.keys(hooked).filter((it) => hooked[it] !== files[it]),
      };
    },
    survey: ({ workspace }) => ({ snapshot: workspace.snapshot, problem: null, facts: {} }),
    publish({ commit, allowed }) {
      if ("secret" in trees.get(commit) && !allowed.includes("ids"))
        return { secret: { found: ["secret:1: a key."], ids: "ids", commit, place: "code" } };
      s.published.push(commit);
      return { publication: { pr: null, stat: "" }, pull: { number: 1, url: null } };
    },
  };

  const s = drive(loopMachine, params, world, { now: 1 });
  const each = (find) => ({ get: () => s.events.flatMap((event) => find(event) ?? []) });
  Object.defineProperties(s, {
    ledger: { get: () => s.state.ledger },
    log: each(({ type, round }) => (type === "round.ended" ? round : null)),
    notes: each(({ note }) => note?.code),
    refusals: each(({ inspection }) => inspection?.problem?.message),
  });
  Object.assign(s, {
    ...{ turns: [], ran: [], files: {}, disk: {}, commits: [], published: [], longest: 0 },
    of: (node) => s.turns.filter((turn) => turn.node === node),
    treeOf: (commit) => trees.get(commit),
  });
  return s;
}
