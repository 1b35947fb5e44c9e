import { findRepository } from "../../../adapters/git/repository.ts";
import { Tmux } from "../../../adapters/tmux/tmux.ts";
import type { Found } from "../../../adapters/trackers/query.ts";
import { openApp } from "../../../app/open.ts";
import { commandFor } from "../../../cli/command.ts";
import { EXIT, type Invocation } from "../../../cli/invocation.ts";
import { safe } from "../../../cli/render/style.ts";
import { type SocketFlag, socketOf } from "../../../cli/socket.ts";
import { clip, count } from "../../../kernel/text.ts";
import type { WatchTerms } from "../../../steps/watch.ts";
import { fleetState } from "../fleet.ts";
import { ADD_WATCH, REMOVE_WATCH, TRY_WATCH, UPDATE_WATCH } from "../operations/watches.ts";
import { operatorPid } from "../operator/service.ts";
import { fleetView, type WatchView } from "../view.ts";
import type { Changes } from "../watches.ts";
import { watchLines } from "./frame.ts";
import { NO_OPERATOR } from "./render.ts";

type Flags = SocketFlag &
  Partial<Omit<WatchTerms, "repo" | "source">> & { readonly target?: string };

function termsOf({ query, target, instructions, limit, stopStage }: Flags): Partial<WatchTerms> {
  return {
    ...{ ...(query && { query }), ...(target && { repo: target }) },
    ...{ ...(limit && { limit }), ...(stopStage && { stopStage }) },
    ...(instructions !== undefined && { instructions: instructions?.trim() || null }),
  };
}

function show(invocation: Invocation, flags: SocketFlag, watch: WatchView): number {
  const isPolled =
    operatorPid(openApp(invocation), Tmux.find(invocation.env, flags.tmuxSocket)) !== null;
  invocation.print(watch, (style) => [
    ...watchLines(style, [watch]),
    ...(isPolled || !watch.enabled ? [] : [NO_OPERATOR]),
  ]);
  return EXIT.succeeded;
}

export async function list(invocation: Invocation, flags: SocketFlag): Promise<number> {
  const { watches } = fleetView(await fleetState(openApp(invocation), socketOf(invocation, flags)));
  const none =
    "No watches. Add one with `drover watch add NAME --source github --query label=bug`.";
  invocation.print({ watches }, (style) =>
    watches.length > 0 ? watchLines(style, watches) : [none],
  );
  return EXIT.succeeded;
}

export const add = commandFor(
  ADD_WATCH,
  async (
    invocation,
    { perform },
    name: string,
    flags: Flags & Pick<WatchTerms, "source"> & { paused?: boolean },
  ) => {
    const repo = (await findRepository(invocation.cwd, invocation.env))?.root ?? null;
    const terms = { source: flags.source, repo, enabled: !flags.paused, ...termsOf(flags) };
    return show(
      invocation,
      flags,
      await perform({ ...terms, name, socket: socketOf(invocation, flags) }),
    );
  },
);

const changing = (changesOf: (flags: Flags) => Changes) =>
  commandFor(UPDATE_WATCH, async (invocation, { perform }, name: string, flags: Flags) => {
    const socket = socketOf(invocation, flags);
    return show(invocation, flags, await perform({ ...changesOf(flags), name, socket }));
  });

export const update = changing(termsOf);

export const pause = changing(() => ({ enabled: false }));

export const resume = changing(() => ({ enabled: true }));

export const remove = commandFor(
  REMOVE_WATCH,
  async (invocation, { perform }, name: string, flags: SocketFlag) => {
    await perform({ name, socket: socketOf(invocation, flags) });
    invocation.print({ name }, () => [safe(`The watch ${name} is removed.`)]);
    return EXIT.succeeded;
  },
);

export const dry = commandFor(
  TRY_WATCH,
  async (invocation, { perform }, name: string, flags: SocketFlag) => {
    const found = await perform({ name, socket: socketOf(invocation, flags) });
    const brief = (items: readonly Found[]): Omit<Found, "body">[] =>
      items.map(({ body: _, ...it }) => it);
    const [take, waiting, skipped] = [
      brief(found.take),
      brief(found.waiting),
      brief(found.skipped),
    ];
    const rows = Object.entries({ start: take, wait: waiting, skip: skipped }).flatMap(
      ([verdict, items]) =>
        items.map(({ id, title }) => [verdict, safe(id), safe(clip(title, 80))]),
    );
    invocation.print({ take, waiting, skipped, seen: found.seen }, (style) => [
      ...style.table(rows),
      `It would start ${count(take.length, "change")} now. ${count(found.seen, "item")} had one already.`,
    ]);
    return EXIT.succeeded;
  },
);
