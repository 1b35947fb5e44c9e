import { socketFile } from "../../adapters/agents/pane/worker.ts";
import { readText } from "../../adapters/files/durable.ts";
import { listPanes, type Pane } from "../../adapters/tmux/panes.ts";
import { Tmux } from "../../adapters/tmux/tmux.ts";
import type { App } from "../../app/app.ts";
import { InputError } from "../../kernel/errors.ts";
import { remedy } from "../../kernel/remedy.ts";

export interface Workers {
  readonly tmux: Tmux;
  /** A workflow's parallel branches have one each. */
  readonly panes: readonly [Pane, ...Pane[]];
}

/** While a person holds a run's panes, no turn in them ends, no clock runs and no key is sent. */
export async function holdWorkers(app: App, run: string, held: boolean): Promise<Workers> {
  const socket = await readText(socketFile(app.world, run));
  const tmux = socket ? new Tmux(socket, app.env) : null;
  const all = tmux ? await listPanes(tmux) : [];
  const [first, ...others] = all.filter((it) => it.run === run && it.role === "worker");
  if (!tmux || !first) {
    const message = `Run ${run} has no agent in a pane just now. Only a provider with \`driver: pane\` works in one.`;
    throw new InputError("no_pane", message, {
      remedies: [remedy("Follow it", "follow_run", { id: run })],
    });
  }
  const set = ({ id }: Pane): string[] => [
    "set-option",
    "-p",
    "-t",
    id,
    "@drover_held",
    held ? "1" : "",
  ];
  await tmux.batch([first, ...others].map(set));
  return { tmux, panes: [first, ...others] };
}
