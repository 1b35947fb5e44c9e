import { setTimeout as sleep } from "node:timers/promises";
import type { App } from "../../../app/app.ts";
import { openApp } from "../../../app/open.ts";
import { EXIT, type Invocation } from "../../../cli/invocation.ts";
import { reasonLines } from "../../../cli/render/reason.ts";
import { safe } from "../../../cli/render/style.ts";
import { type SocketFlag, socketOf } from "../../../cli/socket.ts";
import { parseDuration } from "../../../kernel/duration.ts";
import { explain, InputError } from "../../../kernel/errors.ts";
import { fleetState, type Socket, tellFleet } from "../fleet.ts";
import { intervalMs } from "../machine/state.ts";
import { tick, viewNow } from "../tick.ts";
import { fleetLog, fleetView } from "../view.ts";
import { betweenTicks, frameLines, frameOf, markdownLines } from "./frame.ts";
import { logLines, noteLines } from "./render.ts";

const REDRAW_MS = 1500;
const LIVE_LOG_LINES = 6;

type Flags = SocketFlag & { readonly markdown?: boolean };

export async function tickNow(
  invocation: Invocation,
  flags: Flags & { quiet?: boolean; diff?: boolean },
): Promise<number> {
  const view = await tick(openApp(invocation), socketOf(invocation, flags), flags);
  invocation.print(view, (style) =>
    flags.markdown ? markdownLines(view) : frameLines(style, view),
  );
  return EXIT.succeeded;
}

export async function frame(
  invocation: Invocation,
  flags: Flags & { live?: boolean },
): Promise<number> {
  const [app, socket] = [openApp(invocation), socketOf(invocation, flags)];
  if (flags.live && invocation.interactive && invocation.style.live)
    return live(invocation, app, socket);
  const view = await viewNow(app, socket);
  invocation.print(view, (style) =>
    flags.markdown ? markdownLines(frameOf(view)) : frameLines(style, frameOf(view)),
  );
  return EXIT.succeeded;
}

async function live({ style }: Invocation, app: App, socket: Socket): Promise<number> {
  const { stdout } = process;
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(name, () => controller.abort());
  const draw = async (): Promise<string[]> => [
    ...frameLines(style, frameOf(await viewNow(app, socket))),
    "",
    ...logLines(style, await fleetLog(app, socket, LIVE_LOG_LINES)),
  ];
  // The other screen, with no cursor and no wrapping.
  stdout.write("\x1b[?1049h\x1b[?25l\x1b[?7l");
  while (!controller.signal.aborted) {
    const lines = await draw().catch((error: unknown) => reasonLines(style, "", explain(error)));
    stdout.write(`\x1b[H${lines.slice(0, stdout.rows).join("\x1b[K\n")}\x1b[J`);
    await sleep(REDRAW_MS, null, { signal: controller.signal }).catch(() => {});
  }
  stdout.write("\x1b[?7h\x1b[?25h\x1b[?1049l");
  return EXIT.succeeded;
}

export async function state(
  invocation: Invocation,
  flags: SocketFlag & { all?: boolean },
): Promise<number> {
  const whole = fleetView(await fleetState(openApp(invocation), socketOf(invocation, flags)));
  const view = { ...whole, notes: whole.notes.filter((it) => flags.all || it.resolvedAt === null) };
  const branches = Object.entries(view.branches).map(([change, { branch, repo }]) =>
    [change, branch ?? "", repo ?? ""].map(safe),
  );
  invocation.print(view, (style) => [
    ...(view.notes.length > 0 ? [...noteLines(style, view.notes), ""] : []),
    ...frameLines(style, frameOf(view)),
    ...(branches.length > 0 ? ["", style.bold("Branches"), ...style.table(branches)] : []),
  ]);
  return EXIT.succeeded;
}

export async function log(
  invocation: Invocation,
  flags: SocketFlag & { last: number },
): Promise<number> {
  const lines = await fleetLog(openApp(invocation), socketOf(invocation, flags), flags.last);
  invocation.print({ lines }, (style) =>
    lines.length > 0 ? logLines(style, lines) : ["Nothing yet."],
  );
  return EXIT.succeeded;
}

export async function time(
  invocation: Invocation,
  flags: SocketFlag & { interval?: string },
): Promise<number> {
  const given = flags.interval === undefined ? undefined : parseDuration(flags.interval);
  if (given === null || given === 0 || (given ?? 0) > 365 * 86_400_000)
    throw new InputError(
      "usage",
      `--interval ${flags.interval} is no time. Give one such as 90s or 3m.`,
    );
  const state = await fleetState(openApp(invocation), socketOf(invocation, flags));
  const now = new Date();
  const due = given === undefined ? fleetView(state).nextTickAt : null;
  const next = due ?? new Date(now.getTime() + (given ?? intervalMs(state))).toISOString();
  invocation.print({ now: now.toISOString(), next }, () => [betweenTicks(now.toISOString(), next)]);
  return EXIT.succeeded;
}

export async function forget(
  invocation: Invocation,
  change: string,
  flags: SocketFlag,
): Promise<number> {
  await tellFleet(openApp(invocation), socketOf(invocation, flags), { type: "forget", change });
  invocation.print({ change }, () => [safe(`No branch is on record for ${change} now.`)]);
  return EXIT.succeeded;
}
