import type { Driver } from "../driver.ts";

/** Any program that speaks the Agent Client Protocol on its stdin and stdout. */
export const acpDriver: Driver = {
  credential: () => "own",

  sandboxGap: () =>
    "An ACP agent runs its commands itself, and the protocol has no way to ask for a sandbox.",

  async open(turn) {
    const { AcpDialogue } = await import("./dialogue.ts");
    return AcpDialogue.open(turn);
  },
};
