import { openApp } from "../../../app/open.ts";
import { attend, report } from "../../../cli/attend.ts";
import { EXIT, type Invocation } from "../../../cli/invocation.ts";
import { field, heading } from "../../../cli/render/fields.ts";
import { proofVerdict } from "../../../cli/render/proof.ts";
import { checkField } from "../../../cli/render/terms.ts";
import { ciJob } from "../ci/job.ts";
import { hasUncommittedEdits, isInBase, type ProofRequest, startProof } from "../start.ts";
import { emptyReports, type ReportFlags, writeReports } from "./report-files.ts";

const EXITS = {
  proven: EXIT.succeeded,
  failed: EXIT.failed,
  held: EXIT.waiting,
  unchecked: EXIT.waiting,
};

export async function prove(
  invocation: Invocation,
  branch: string | undefined,
  flags: ProofRequest & ReportFlags,
): Promise<number> {
  const app = openApp(invocation);
  // Asked first, since the reports may lie in the checkout.
  const leavesEditsOut = branch === undefined && (await hasUncommittedEdits(app));
  emptyReports(flags);
  const job = ciJob(invocation.env);
  const { id, params } = await startProof(app, branch, flags, job);
  const style = invocation.progressStyle;
  invocation.tell([
    ...heading(style, { id, title: params.title }),
    ...checkField(style, params.checks),
    ...(leavesEditsOut ? field(style, "note", "Your uncommitted edits are no part of it.") : []),
    "",
  ]);
  const attended = await attend(invocation, app, id, {});
  const { proof, notes } = attended.run;
  if (!proof) return report(invocation, attended);
  const caveat = (await isInBase(app, params, proof))
    ? `${proof.base} already holds this commit, so there was no change to judge. --base REF compares it with an earlier one.`
    : null;
  writeReports(invocation, job, flags, { proof, caveat });
  invocation.print({ ...proof, run: id, notes }, (out) => [
    "",
    ...proofVerdict(out, id, proof),
    ...(caveat ? field(out, "note", caveat) : []),
  ]);
  return EXITS[proof.verdict];
}
