import { Tmux } from "../adapters/tmux/tmux.ts";
import type { Place } from "../app/app.ts";
import type { Socket } from "../features/fleet/fleet.ts";

export interface SocketFlag {
  readonly tmuxSocket?: string;
}

export function socketOf({ env }: Place, { tmuxSocket }: SocketFlag): Socket {
  return Tmux.find(env, tmuxSocket)?.socket ?? null;
}
