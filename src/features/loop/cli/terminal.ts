import type { TerminalView } from "../../../cli/render/kind.ts";
import { heldWords, proofSentence } from "../../../cli/render/proof.ts";
import { shellWord } from "../../../kernel/text.ts";
import { closedRounds, describeLoop, loopFields } from "./render.ts";

export const terminal: TerminalView = {
  files: ["ledger", "directives"],

  heading: (_style, { loop }) => ({ facts: [loop && describeLoop(loop)] }),

  verdict(style, run, { lead, work, cd }) {
    const { status, loop, shipped } = run;
    if (loop && status === "cancelled")
      return [...lead(), ...closedRounds(style, loop, cd), ...work];
    if (!loop || status !== "succeeded") return null;
    const how = {
      word: shipped ? "Ready" : undefined,
      evidence: loop.proof ? proofSentence(loop.proof) : "",
    };
    return [...lead(how), ...loopFields(style, run, loop, cd)];
  },

  report({ status, loop, shipped, repo }, { section }) {
    if (status !== "succeeded" || !loop || !shipped) return null;
    const cd = `cd ${shellWord(repo ?? ".")} && `;
    const choices = loop.pr
      ? [{ label: "pr", command: loop.pr }]
      : [
          { label: "look", command: cd + shipped.look },
          { label: "merge", command: cd + shipped.merge },
        ];
    return { ...(section === "decisions" && loop.proof && heldWords(loop.proof)), choices };
  },
};
