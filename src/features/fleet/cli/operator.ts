import { execFile } from "node:child_process";
import { platform } from "../../../adapters/platform/current.ts";
import { Tmux } from "../../../adapters/tmux/tmux.ts";
import type { App } from "../../../app/app.ts";
import { loadConfig } from "../../../app/config/load.ts";
import { openApp } from "../../../app/open.ts";
import { stayAwake } from "../../../app/stay-awake.ts";
import { briefOf } from "../../../app/views/brief.ts";
import { EXIT, type Invocation } from "../../../cli/invocation.ts";
import { listing } from "../../../cli/render/listing.ts";
import { logLines } from "../../../cli/render/progress.ts";
import { safe } from "../../../cli/render/style.ts";
import { needsRunner } from "../../../kernel/engine.ts";
import { fleetId, fleetState } from "../fleet.ts";
import type { FleetState } from "../machine/state.ts";
import { paneMap } from "../map.ts";
import { Operator } from "../operator/operator.ts";
import {
  ensureOperator,
  openWindow,
  operatorPid,
  seatOf,
  stopOperator,
  untilRunning,
} from "../operator/service.ts";
import { serviceUnit, type UnitFormat } from "../operator/unit.ts";
import { tickView, viewNow } from "../tick.ts";
import { fleetView } from "../view.ts";
import { frameLines, frameOf } from "./frame.ts";
import { mapLines } from "./render.ts";

interface Flags {
  readonly tmuxSocket?: string;
}

export async function open(invocation: Invocation, flags: Flags): Promise<number> {
  const tmux = Tmux.find(invocation.env, flags.tmuxSocket);
  // With no terminal there is nowhere to show it, and a script must not be left hanging.
  if (!tmux) return start(invocation, { ...flags, detach: !invocation.interactive });
  const app = openApp(invocation);
  await openWindow(app, tmux);
  await untilRunning(app, tmux);
  return status(invocation, flags);
}

export async function start(
  invocation: Invocation,
  flags: Flags & { detach?: boolean },
): Promise<number> {
  const app = openApp(invocation);
  const tmux = Tmux.find(invocation.env, flags.tmuxSocket);
  const tickMs = (await loadConfig(invocation.env, null)).operator.tick;
  if (flags.detach) await ensureOperator(app, tmux);
  else await app.ifFree(seatOf(tmux), () => serve(invocation, app, { tmux, tickMs }));
  return status(invocation, flags);
}

async function serve(
  invocation: Invocation,
  app: App,
  { tmux, tickMs }: { tmux: Tmux | null; tickMs: number },
): Promise<void> {
  const style = invocation.progressStyle;
  const say = (text: string): void =>
    invocation.tell(logLines(style, { at: Date.now(), kind: "info", step: "operator", text }));
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(name, () => controller.abort());
  // Each run's own log has its steps. Here it is enough to see the queue's, and whatever went wrong.
  const socket = tmux?.socket ?? null;
  const queues = new Set<string>();
  let framesShown = 0;
  app.engine.subscribe((notice) => {
    if (notice.type !== "events" || notice.run !== fleetId(socket)) return;
    if (!notice.events.some(({ type }) => type === "fleet.ticked")) return;
    const show = (state: FleetState): void =>
      invocation.tell(frameLines(style, tickView(state, framesShown++ > 0)));
    fleetState(app, socket).then(show, () => {});
  });
  app.engine.subscribe(
    (notice) => notice.type === "events" && "queue" in notice.summary && queues.add(notice.run),
  );
  app.log.subscribe((run, entries) => {
    for (const entry of entries) {
      if (run === fleetId(socket)) {
        if (entry.kind === "note") say(entry.text);
      } else if (queues.has(run)) invocation.tell(logLines(style, entry));
      else if (entry.kind === "note" || entry.kind === "failed")
        invocation.tell(logLines(style, { ...entry, text: `${run}: ${entry.text}` }));
    }
  });
  // run-kit pins the window that has this role. Where it is missing or old, nothing is lost.
  if (tmux && invocation.env.TMUX_PANE)
    execFile("rk", ["role", "operator"], { env: invocation.env, timeout: 5000 }, () => {});

  let awake: Promise<() => void> | null = null;
  const onBusy = (busy: boolean): void => {
    if (!busy) void awake?.then((letSleep) => letSleep());
    awake = busy
      ? (awake ?? stayAwake(app, () => say("This machine would not let Drover keep it awake.")))
      : null;
  };
  if (tmux) invocation.tell(mapLines(style, await paneMap(app, tmux).catch(() => [])));
  say(`Ready, as process ${process.pid}${tmux ? `, for the tmux server at ${tmux.socket}` : ""}.`);
  await new Operator(app, { signal: controller.signal, tickMs, socket, say, onBusy }).run();
}

export async function stop(invocation: Invocation, flags: Flags): Promise<number> {
  const app = openApp(invocation);
  await stopOperator(app, Tmux.find(invocation.env, flags.tmuxSocket));
  return status(invocation, flags);
}

export async function status(invocation: Invocation, flags: Flags): Promise<number> {
  const app = openApp(invocation);
  const tmux = Tmux.find(invocation.env, flags.tmuxSocket);
  const pid = operatorPid(app, tmux);
  const open = await app.engine.list({ open: true });
  const its = open.filter((run) =>
    run.ownerPid ? run.ownerPid === pid : run.summary.wakesAt !== undefined || needsRunner(run),
  );
  const runs = its.map((it) => briefOf(app, it));
  const socket = tmux?.socket ?? null;
  // Whether it runs must be told even when tmux or the config is broken.
  const fleet = await viewNow(app, socket).catch(async () =>
    fleetView(await fleetState(app, socket)),
  );
  const frame = frameOf(fleet);
  invocation.print(
    { running: pid !== null, pid, socket, log: app.home.operatorLog, runs, fleet },
    (style) => [
      pid === null
        ? `${style.bold("Stopped.")} ${runs.length > 0 ? "These runs wait for it, and " : ""}\`drover operator start --detach\` starts it.`
        : safe(
            `The operator is running, as process ${pid}${tmux ? `, for the tmux server at ${tmux.socket}` : ""}.`,
          ),
      ...(runs.length > 0 ? ["", ...listing(style, invocation.kinds, runs)] : []),
      ...(frame.tracked > 0 ? ["", ...frameLines(style, frame)] : []),
    ],
  );
  return EXIT.succeeded;
}

export async function unit(
  invocation: Invocation,
  flags: { format?: UnitFormat },
): Promise<number> {
  const format = flags.format ?? platform.serviceManager;
  const text = serviceUnit(openApp(invocation), format);
  invocation.print({ format, text }, () => [text]);
  return EXIT.succeeded;
}
