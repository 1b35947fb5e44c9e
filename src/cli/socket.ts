import type { Place } from "../app/app.ts";
import type { Socket } from "../app/fleet/fleet.ts";
import { Tmux } from "../effects/tmux/tmux.ts";

export interface SocketFlag {
  readonly tmuxSocket?: string;
}

export function socketOf({ env }: Place, { tmuxSocket }: SocketFlag): Socket {
  return Tmux.find(env, tmuxSocket)?.socket ?? null;
}
