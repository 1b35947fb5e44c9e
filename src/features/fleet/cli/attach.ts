import { spawn } from "node:child_process";
import { once } from "node:events";
import { Tmux } from "../../../adapters/tmux/tmux.ts";
import { openApp } from "../../../app/open.ts";
import { findRun } from "../../../app/runs.ts";
import { EXIT, type Invocation } from "../../../cli/invocation.ts";
import { explain } from "../../../kernel/errors.ts";
import { holdWorkers } from "../attach.ts";

export async function attach(
  invocation: Invocation,
  prefix: string,
  flags: { release?: boolean },
): Promise<number> {
  const app = openApp(invocation);
  const id = await findRun(app, prefix);
  let held = !flags.release;
  const { tmux, panes } = await holdWorkers(app, id, held);
  const [{ id: pane }] = panes;
  if (held)
    await tmux.batch([
      ["select-window", "-t", pane],
      ["select-pane", "-t", pane],
    ]);
  if (held && Tmux.find(invocation.env)?.socket === tmux.socket)
    await tmux.run(["switch-client", "-t", pane]).catch(() => {});
  else if (held && invocation.interactive) {
    // A terminal that is closed must hand back too.
    process.on("SIGHUP", () => {});
    const env = { ...invocation.env, TMUX: undefined };
    await once(
      spawn("tmux", ["-S", tmux.socket, "attach-session", "-t", pane], { env, stdio: "inherit" }),
      "exit",
    );
    held = false;
    await holdWorkers(app, id, held).catch((error: unknown) => {
      if (explain(error).code !== "no_pane") throw error;
    });
  }
  invocation.print({ id, pane, socket: tmux.socket, held }, () => [
    held
      ? `Pane ${pane} is yours, and its turn waits for you. \`drover attach ${id} --release\` hands it back.`
      : `Handed back. Run ${id} goes on from where its agent is.`,
  ]);
  return EXIT.succeeded;
}
