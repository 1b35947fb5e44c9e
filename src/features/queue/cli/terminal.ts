import { withCommands } from "../../../cli/render/commands.ts";
import type { TerminalView } from "../../../cli/render/kind.ts";
import { toLand } from "../record.ts";
import { queueLines } from "./render.ts";

export const terminal: TerminalView = {
  listsChildren: true,

  verdict(style, run, { lead }) {
    if (!run.queue || run.question) return null;
    const isPausing = run.status === "running" && run.queue.paused;
    const how = isPausing
      ? { word: "Paused", evidence: "What is under way is finishing, and nothing more begins." }
      : {};
    return [...lead(how), ...queueLines(style, run, run.queue)];
  },

  choices({ id, status, actions, reason }) {
    if (actions.includes("start")) return [{ label: "start", command: "drover queue start" }];
    if (status === "failed") return [{ label: "look", command: `drover show ${id}` }];
    // A budget is raised through the change that has spent it.
    const isPlain =
      status === "waiting" && actions.includes("resume") && reason?.code !== "pane_question";
    return isPlain ? [{ label: "resume", command: `drover resume ${id}` }] : null;
  },

  report({ id, queue, question }, { section, isLive }) {
    const entries = queue?.entries ?? [];
    if (section === "ready") {
      const order = toLand(entries, isLive).map((it) =>
        it.verdict === "held"
          ? `${it.id} (if you accept it)`
          : `${it.id}${it.grade === "untested" ? " (untested)" : ""}`,
      );
      const choices = [{ label: "land them all, in order", command: `drover queue merge ${id}` }];
      return { reason: null, details: [`They merge in this order: ${order.join(", ")}`], choices };
    }
    const halts = entries.flatMap(({ id: change, state, reason }) =>
      state === "halted" && reason
        ? withCommands({ ...reason, message: `${change}: ${reason.message.split("\n")[0]}` })
        : [],
    );
    return question ? null : { details: halts };
  },
};
