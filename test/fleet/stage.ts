import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { forbiddenBy } from "../../src/adapters/tmux/never-approve.ts";
import { readScreen } from "../../src/adapters/tmux/screen.ts";
import { fleetMachine } from "../../src/features/fleet/machine/machine.ts";
import { drive } from "../support/driver.ts";

export const SCREENS = join(import.meta.dirname, "screens");

export const screen = (name) => readFileSync(join(SCREENS, `${name}.txt`), "utf8");

export const enrolment = (pane, more) => ({
  ...{ pane, birth: "b", role: "agent", occupant: "claude", change: null, hosts: null },
  ...{ repo: "/r", branch: null, session: "work", stopStage: null, spawnedBy: null },
  ...{ autoAnswer: true, ...more },
});

/** The fleet machine on a clock of the test's own, in a world of screens that the test changes. */
export function stage() {
  const d = drive(fleetMachine, { socket: "/s" }, {}, { id: "fleet", now: 1_000_000 });
  onTestFinished(() => expect(d.replayed()).toEqual(d.run));
  const sighting = ({ pane, birth }) => {
    const { shows = "", fate = null, ...rest } = f.panes[pane];
    const { state: agent, prompt } = readScreen(shows);
    const forbidden = prompt && forbiddenBy(prompt.text, "/r", { also: [], lifted: [] });
    const standing = { stage: null, complete: false, pr: null, queued: false };
    return {
      pane,
      birth,
      fate,
      session: "work",
      hosts: null,
      since: null,
      agent,
      prompt,
      forbidden,
      ...standing,
      ...rest,
    };
  };
  const f = {
    get now() {
      return d.now;
    },
    set now(now) {
      d.now = now;
    },
    panes: {},
    changes: {},
    events: d.events,
    /** The spec of each effect that was performed, by kind. */
    done: new Proxy(
      {},
      { get: (all, kind) => all[kind] ?? Object.assign(all, { [kind]: [] })[kind] },
    ),
    world: {
      look: ({ entries }) => ({
        settings: f.state().settings,
        sightings: entries.map(sighting),
        workers: [],
        changes: f.changes,
      }),
      judge: () => ({ class: "strategic", reply: null, reason: "It is the owner's to say." }),
      send({ pane, keys }) {
        if (keys.prompt) f.panes[pane].shows = screen("claude-working-50");
        return { outcome: "sent", detail: "" };
      },
      mark: () => null,
      poll: () => ({ items: [], waiting: 0 }),
      spawn: ({ item }) => ({ change: item.change, enrolment: null, because: "" }),
      recheck: () => ({ merged: [], error: null }),
      notify: () => [{ channel: "rk", error: null }],
    },
    state: () => d.state,
    log: () => f.events.flatMap(({ note }) => note?.message ?? []),
    /** Gives the code of its refusal, if any. */
    tell(command) {
      const refused = d.send(command)?.code ?? null;
      f.pass(0);
      return refused;
    },
    enrol(pane, shown, more) {
      f.panes[pane] = typeof shown === "string" ? { shows: shown } : shown;
      f.tell({ type: "enrol", enrolment: enrolment(pane, more), spawned: false });
    },
    pass(minutes) {
      const end = f.now + minutes * 60_000;
      for (;;) {
        const owed = d.owed.filter(({ key }) => key !== "listen");
        const { key, kind, spec } = owed[0] ?? {};
        if (!key || spec.untilMs > end) break;
        const name = kind.replace("fleet.", "");
        f.now = Math.max(f.now, spec.untilMs ?? 0);
        f.done[name].push(spec);
        d.finish({ key }, f.world[name]?.(spec) ?? null);
      }
      f.now = end;
    },
  };
  f.tell({ type: "serve" });
  return f;
}
