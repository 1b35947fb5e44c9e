import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { openApp } from "../../src/app/open.ts";
import { KINDS } from "../../src/features/all.ts";
import { tellFleet } from "../../src/features/fleet/fleet.ts";
import { enrolment } from "../fleet/stage.ts";
import { toy, unzipped } from "../generate/support.ts";
import { NODES, START } from "../real/loop-agents.ts";
import { flow, graphOf } from "../support/flow.ts";
import { LITERAL_AGENT, withQueue } from "../support/queue.ts";
import { ROOT, scratch } from "../support/scratch.ts";
import { restore, store } from "../support/stored.ts";
import { startTrackers } from "../support/trackers.ts";

// Each fixture is a home with unfinished runs, as one format stored them. A fixture is never
// edited. `RECORD_JOURNAL=format-2 npm test -- stored-journals` adds one for each subject.

const FIXTURES = join(ROOT, "test/fixtures");

const killed = (s, point, ...args) => s.start(args, { env: { DROVER_FAULT: point } }).done;

const agent = {
  intake: (t) => t.intake(t.prompt.includes("Vague") ? { scores: "S:1 R:1 A:1 D:1" } : {}),
  review: (t) =>
    t.prompt.includes("Strict") && !t.prompt.includes("Review 1") ? t.review("No") : t.review(),
  left: (t) => t.write("left", ""),
};

const addTheNext = (t) => {
  t.write(t.fs.existsSync("a.txt") ? "b.txt" : "a.txt", "a\n");
  t.tick();
};

/** `begin` leaves runs unfinished, and may name a repository other than the scratch's own. */
const SUBJECTS = {
  runs: {
    home: () =>
      flow(
        `fork [shape=component] left [fidelity=full] gate [shape=hexagon] join [shape=tripleoctagon] sub [shape=house, stack.child_workflow="child.dot"]
         start -> fork  fork -> left -> join  fork -> gate -> join  join -> sub -> exit`,
        {
          agent,
          config: { pipeline: { max_cycles: 0 } },
          beside: { "child.dot": graphOf('a [script="touch inner"] start -> a -> exit') },
        },
      ),
    async begin(s) {
      await s.run("do", "Vague");
      await s.run("do", "Strict");
      await killed(s, "agent.started#3", "do", "Killed");
      await s.go();
    },
    async finish(s) {
      const { runs } = await s.run("ls");
      expect(runs.map(({ reason }) => reason.code)).toEqual([
        "human_gate",
        "interrupted",
        "rework_exhausted",
        "low_confidence",
      ]);
      for (const { id } of runs) {
        const { question } = await s.run("show", id);
        const run = await s.run(
          ...(question ? ["answer", id, question.options[0].id] : ["resume", id]),
        );
        expect([run.status, run.reason]).toEqual(["succeeded", null]);
        expect(s.git("diff", "--name-only", "main", run.branch)).toBe(
          run.change ? "greeting.txt" : "inner\nleft",
        );
      }
    },
  },
  queue: {
    home: () => withQueue(scratch({ agent: { ...LITERAL_AGENT, apply: addTheNext } })),
    async begin(s) {
      await s.add("a");
      await s.add("b vaguely", { after: ["a"] });
      await s.queue("start", "--yes");
    },
    async finish(s) {
      const { runs } = await s.run("ls");
      const parked = runs.find(({ reason }) => reason?.code === "low_confidence");
      expect((await s.run("answer", parked.id, "proceed")).reason.code).toBe("queued");
      expect((await s.queue("resume")).reason).toBe(null);
      expect((await s.queue("merge", "--yes")).queue.entries.map((it) => it.reason)).toEqual([
        null,
        null,
      ]);
      expect(s.git("show", "main:b.txt")).toBe("a");
    },
  },
  loop: {
    home: () => scratch({ agent: NODES, data: ["first", "goal"] }),
    begin: (s) => killed(s, "agent.started#3", ...START).then(() => {}),
    async finish(s) {
      const run = await s.run("resume", (await s.latest()).id);
      expect([run.status, s.git("diff", "--name-only", "main", run.branch)]).toEqual([
        "succeeded",
        "first\ngoal",
      ]);
    },
  },
  fleet: {
    home: () => scratch({ env: { TMUX: "/no/such/tmux,0,0" } }),
    async begin(s) {
      await tellFleet(await openApp({ kinds: KINDS, cwd: s.repo, env: s.env }), "/no/such/tmux", {
        type: "enrol",
        enrolment: enrolment("%1"),
        spawned: false,
      });
      await s.run("note", "add", "Ship the API first");
      await s.run(
        "watch",
        "add",
        "asks",
        "--source",
        "slack",
        "--query",
        "channel=C1",
        "--stop-stage",
        "intake",
      );
      const { env } = await startTrackers({ slack: [{ ts: "1.1", text: "Add a greeting" }] });
      await s.start(["operator", "tick"], { env: { ...env, DROVER_FAULT: "spawn.stored#1" } }).done;
      await s.run("resume", (await s.latest()).id);
    },
    async finish(s) {
      await s.run("operator", "tick");
      const { panes, watches, notes } = await s.run("operator", "state");
      const { runs } = await s.run("ls");
      expect([panes[0].pane, watches[0].known, notes[0].id]).toEqual(["%1", ["C1:1.1"], "n1"]);
      expect(runs.map(({ id }) => id)).toEqual([watches[0].active[0].change]);
    },
  },
  proof: {
    home: () => scratch(),
    begin: (s) => killed(s, "checkout.registered#1", "prove").then(() => {}),
    async finish(s) {
      const run = await s.run("resume", (await s.latest()).id);
      expect([run.status, run.proof.verdict]).toEqual(["succeeded", "proven"]);
    },
  },
  job: {
    home: () => toy(),
    async begin(s) {
      await killed(s, "agent.started#3", "generate", "a library", "--type", "toy");
      const gitDir = readdirSync(s.home, { recursive: true }).find((it) =>
        it.endsWith(".git/HEAD"),
      );
      return dirname(dirname(join(s.home, gitDir)));
    },
    async finish(s) {
      const run = await s.run("resume", (await s.latest()).id);
      expect([run.status, run.reason]).toEqual(["succeeded", null]);
      expect(Object.values(unzipped(run.files.archive)).join("")).toContain("// mended");
    },
  },
};

test.runIf(process.env.RECORD_JOURNAL).each(Object.keys(SUBJECTS))("record %s", async (name) => {
  const file = join(FIXTURES, `${process.env.RECORD_JOURNAL}.${name}.json`);
  expect(existsSync(file)).toBe(false);
  const s = SUBJECTS[name].home();
  store(s, file, await SUBJECTS[name].begin(s));
});

test.each(readdirSync(FIXTURES))("the unfinished runs of %s resume to their ends", async (name) => {
  const { home, finish } = SUBJECTS[name.split(".")[1]];
  const s = home();
  restore(s, join(FIXTURES, name));
  // One that was cut short is killed again, just as it has looked up what it was doing.
  // A proof looks nothing up, and is simply taken again.
  for (const { id, kind, reason } of (await s.run("ls", "--all")).runs) {
    if (reason?.code !== "interrupted" || kind === "proof") continue;
    expect((await killed(s, "effect.recovered#1", "resume", id)).signal).toBe("SIGKILL");
  }
  await finish(s);
});
