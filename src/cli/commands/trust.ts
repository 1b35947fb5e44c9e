import type { LoadFlags } from "../../app/kind.ts";
import { approve, sourceOf } from "../../app/trust/approvals.ts";
import { approvedBesides, requestsAt, revokeAt } from "../../app/trust/trust.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { askToTrust, requestLines } from "../offer-trust.ts";
import { safe } from "../render/style.ts";

export async function trust(
  invocation: Invocation,
  path: string | undefined,
  flags: LoadFlags & { commit?: string; show?: boolean; revoke?: boolean },
): Promise<number> {
  if (flags.revoke) {
    const revoked = await revokeAt(invocation, path, flags);
    invocation.print({ revoked }, () =>
      revoked.length === 0
        ? ["Nothing was approved."]
        : revoked.map((file) => safe(`${file} is no longer approved.`)),
    );
    return EXIT.succeeded;
  }

  let files = await requestsAt(invocation, path, flags);
  const open = flags.show ? [] : files.filter(({ approved }) => !approved);
  const asks = invocation.interactive && open.length > 0;
  if (asks && !(await askToTrust(invocation, open))) {
    invocation.print({}, () => ["Nothing was approved."]);
    return EXIT.cancelled;
  }
  for (const request of open) await approve(invocation.env, request);
  if (!flags.show) files = files.map((it) => ({ ...it, approved: true }));
  const others = flags.show && path === undefined ? await approvedBesides(invocation, files) : [];
  invocation.print({ files, others }, (style) => [
    ...(files.length === 0
      ? [safe(`Nothing in ${path ?? flags.commit ?? "this repository's config"} needs approval.`)]
      : []),
    ...files.flatMap((it) => [
      `${it.approved ? "Approved" : style.yellow("Not approved")}: ${safe(sourceOf(it))}`,
      ...(asks ? [] : requestLines(style, it)),
    ]),
    ...others.map((file) => safe(`Approved earlier: ${file}`)),
  ]);
  return EXIT.succeeded;
}
