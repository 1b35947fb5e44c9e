import type { TerminalView } from "../../../cli/render/kind.ts";
import { shipTerminal } from "../../change/cli/ship.ts";
import { closedRounds, describeLoop } from "./render.ts";

export const terminal: TerminalView = {
  ...shipTerminal,
  files: ["ledger", "directives", "review"],

  heading: (_style, { loop }) => ({ facts: [loop && describeLoop(loop)] }),

  verdict(style, run, usual) {
    const { status, loop } = run;
    return status === "cancelled" && loop && loop.gate !== "passed"
      ? [...usual.lead(), ...closedRounds(style, loop, usual.cd), ...usual.work]
      : shipTerminal.verdict(style, run, usual);
  },
};
