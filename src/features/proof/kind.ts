import { withStrength } from "../../steps/proof.ts";
import type { Feature } from "../feature.ts";
import { addProofCommand } from "./cli/commands.ts";
import type { ProofOutline } from "./machine/machine.ts";

declare module "../../app/run-view.ts" {
  interface KindFacts {
    proof: NonNullable<ProofOutline["proof"]>;
  }
}

export const proof: Feature = {
  name: "proof",
  describe: ({ summary }) => ({ facts: summary.proof && withStrength(summary.proof) }),
  // Whoever asked for it was told its verdict there and then.
  section: () => null,
  machine: async () => (await import("./machine/machine.ts")).proofMachine,
  handlers: async () => ({}),
  view: async () => (await import("./view.ts")).view,
  async terminal() {
    const { proofVerdict } = await import("../../cli/render/proof.ts");
    return { verdict: (style, run) => run.proof && proofVerdict(style, run.id, run.proof) };
  },
  commands: addProofCommand,
};
