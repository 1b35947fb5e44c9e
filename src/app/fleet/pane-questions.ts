import type { CommonEvent } from "../../kernel/common-events.ts";
import type { App } from "../app.ts";
import type { Socket } from "./fleet.ts";

/** Tells a person of what is asked in the panes of this process's runs, until the result is called. */
export function relayPaneQuestions(app: App, socket: Socket): () => void {
  return app.engine.subscribe((notice) => {
    if (notice.type !== "events") return;
    for (const event of notice.events as readonly CommonEvent[])
      if (event.type === "run.noted" && event.note.code === "pane_question")
        // Few runs ever ask, and a notification that fails changes nothing.
        import("./announce.ts")
          .then((it) => it.announceQuestion(app, socket, notice.run, event.note.message))
          .catch(() => {});
  });
}
