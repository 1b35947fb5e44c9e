import type { Outline } from "../../../kernel/machine.ts";
import { own } from "../../../kernel/record.ts";
import { type ProofFacts, proofFacts } from "../../../steps/proof.ts";
import type { ShipFacts } from "../../../steps/ship.ts";
import type { Ledger } from "./edges.ts";
import { DIRECTIVES_FILE, LEDGER_FILE } from "./markdown.ts";
import type { LoopState } from "./state.ts";

/** The `loop` part of a run's JSON. Scripts read it, so it only ever gains fields. */
export interface LoopFacts extends Pick<ShipFacts, "base" | "commit" | "proof"> {
  readonly status: Ledger["status"];
  readonly rounds: number;
  readonly milestone: string;
  readonly gate: "open" | "pending-audit" | "passed";
  readonly rows: readonly {
    readonly name: string;
    readonly verify: string;
    readonly closed: boolean;
  }[];
  /** The commit that holds every closed round, if they changed anything. It is on no branch. */
  readonly closed: string | null;
  /** The latest commit that an audit found nothing to redo in. */
  readonly checkpoint: string | null;
}

export type LoopOutline = {
  readonly loop: LoopFacts;
  /** The paths of their copies, by name. */
  readonly edges: Readonly<Record<string, string>>;
};

/** A proof speaks of one tree. It holds for the shipped commit of that tree, and for no other code. */
function finalProof({ proof, shipped }: LoopState): ProofFacts | null {
  if (!proof || (shipped && shipped.tree !== proof.tree)) return null;
  return { ...proofFacts(proof), commit: shipped?.commit ?? proof.commit };
}

export function outline(state: LoopState): Outline & LoopOutline {
  const { params, ledger, base, closed, written } = state;
  const { title, site, definition, filesDir } = params;
  const hasArchive = Object.keys(written.sizes).length > 0;
  return {
    ...{ title, repo: site.repo.gitDir, root: site.repo.root },
    ...{ branch: site.branch, worktree: site.worktree },
    edges: {
      ledger: `${filesDir}/${LEDGER_FILE}`,
      directives: `${filesDir}/${DIRECTIVES_FILE}`,
      // `archive` is the zip of a generated project, in the same map.
      ...(hasArchive && { records: `${filesDir}/archive` }),
    },
    loop: {
      status: ledger.status,
      rounds: ledger.round - 1,
      milestone: definition.milestones[ledger.milestone] ?? "",
      gate: ledger.status === "closed" ? "passed" : ledger.gate ? "pending-audit" : "open",
      rows: definition.rows.map(({ name, verify }) => ({
        name,
        verify,
        closed: own(ledger.rows, name)?.closed ?? false,
      })),
      base: base && { name: base.name, commit: base.commit },
      closed: closed && closed.tree !== base?.tree ? closed.commit : null,
      checkpoint: state.checkpoint,
      commit: state.shipped?.commit ?? null,
      proof: finalProof(state),
    },
  };
}
