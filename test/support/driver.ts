import { decideRun } from "../../src/kernel/decide-run.ts";
import { beginRun, evolveRun, intended, summarize } from "../../src/kernel/run.ts";

// It imports nothing but pure code, so it also runs in a bare VM.

const MAX_MOVES = 50_000;

/**
 * Starts a run of any machine in memory, on a clock of the test's own. `world` has a function for
 * each kind of effect, from its spec to its result. With `run`, it carries on with that one.
 */
export function drive(machine, params, world = {}, { id = "sim", now = 0, run } = {}) {
  const started = { type: "run.started", id, params };
  const d = {
    now,
    run: run ?? beginRun(machine, started),
    events: [started],
    /** The machine's own, without that of the steps that it mounts. */
    get state() {
      return d.run.state.own ?? d.run.state;
    },
    get summary() {
      return summarize(machine, d.run);
    },
    /** What a host would have under way. */
    get owed() {
      return d.run.stop ? [] : machine.owed(d.run.state);
    },
    get questions() {
      return intended(machine, d.run).flatMap((it) => (it.kind === "question" ? it.spec : []));
    },
    /** The run as another process would rebuild it from the journal. */
    replayed() {
      const [first, ...rest] = JSON.parse(JSON.stringify(d.events));
      return rest.reduce((run, event) => evolveRun(machine, run, event), beginRun(machine, first));
    },

    /** Gives its refusal, or null. So do the next three. */
    feed(input) {
      const decision = decideRun(machine, d.run, { ...input, at: d.now });
      if ("refused" in decision) return decision.refused;
      for (const event of decision) d.run = evolveRun(machine, d.run, event);
      d.events.push(...decision);
      return null;
    },
    send: (command) => d.feed({ type: "command", command }),
    answer: (option, text = null) => d.send({ type: "answer", option, text }),
    finish: ({ key }, value) => d.feed({ type: "result", key, value }),

    /**
     * Performs what is owed until `stop` holds, or only a person can help. The clock jumps to a timer
     * when nothing else is left. `pick` chooses among the effects that are ready.
     */
    async play(stop = () => false, pick = (ready) => ready.at(-1)) {
      for (let moves = 0; !stop(); moves++) {
        if (moves > MAX_MOVES) throw new Error("The run does not end.");
        const { owed } = d;
        const timers = owed.filter(isTimer).sort((a, b) => a.spec.untilMs - b.spec.untilMs);
        const ready = owed.filter((it) =>
          isTimer(it) ? it.spec.untilMs <= d.now : it.kind in world,
        );
        const effect = pick(ready) ?? timers[0];
        if (!effect && d.summary.status !== "running") break;
        if (!effect) throw new Error(`The run owes only [${owed.map(({ kind }) => kind)}].`);
        d.now = Math.max(d.now + 1, effect.spec.untilMs ?? 0);
        d.finish(effect, isTimer(effect) ? null : await world[effect.kind](effect.spec));
        if (d.owed.some(({ key }) => key === effect.key))
          throw new Error(`${effect.key} is still owed.`);
      }
      return d;
    },
  };
  if (!run) d.feed({ type: "start" });
  return d;
}

const isTimer = ({ kind }) => kind === "timer";
