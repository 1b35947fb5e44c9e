import { command } from "../../../cli/render/fields.ts";
import type { TerminalView } from "../../../cli/render/kind.ts";
import { shellWord } from "../../../kernel/text.ts";
import { archiveFields, buildSentence, course, errorLines } from "./render.ts";

export const terminal: TerminalView = {
  heading: (style, { generate }) =>
    generate ? { track: course(style, generate), facts: [generate.type] } : { facts: [] },

  verdict(style, run, { lead, work, choices }) {
    const { status, generate, worktree, files } = run;
    if (!generate || status === "running" || status === "waiting") return null;
    if (status === "succeeded")
      return [
        ...lead({ evidence: buildSentence(generate) }),
        ...archiveFields(style, run, generate),
      ];
    const clone =
      !worktree && files.repository && `git clone --branch main ${shellWord(files.repository)}`;
    return [
      ...lead(),
      ...(status === "failed" ? errorLines(style, generate) : []),
      ...(clone ? [command(style, "work", clone)] : work),
      ...choices,
    ];
  },

  report: ({ status, files }) =>
    status === "succeeded" && files.archive
      ? { choices: [{ label: "unpack", command: `unzip ${shellWord(files.archive)}` }] }
      : null,
};
