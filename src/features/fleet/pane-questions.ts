import type { App } from "../../app/app.ts";
import type { RunEvent } from "../../kernel/run.ts";
import type { Socket } from "./fleet.ts";

/** Tells a person of what is asked in the panes of this process's runs, until the result is called. */
export function relayPaneQuestions(app: App, socket: Socket): () => void {
  return app.engine.subscribe((notice) => {
    if (notice.type !== "events") return;
    for (const event of notice.events as readonly RunEvent[])
      if (event.type === "effect.blocked" && event.reason.code === "pane_question")
        // Few runs ever ask, and a notification that fails changes nothing.
        import("./announce.ts")
          .then((it) => it.announceQuestion(app, socket, notice.run, event.reason))
          .catch(() => {});
  });
}
