import { CommitStore } from "../../adapters/handover/commit-store.ts";
import { withCache } from "../../adapters/handover/copy.ts";
import { getManifest, type Origin } from "../../adapters/handover/manifest.ts";
import type { Card } from "../../runtime/cluster/contract.ts";
import type { App } from "../app.ts";
import { knownKind } from "../kinds.ts";
import { type Cluster, handoverServices } from "./open.ts";

/** Takes a merged change's hand-overs off the remote. Any other run's may be the only copy of its work. */
export async function retireIfMerged(app: App, cluster: Cluster, card: Card): Promise<void> {
  const origin = card.origin as Origin;
  const { isMerged } = knownKind(app, card) ?? {};
  if (!isMerged || card.parent || !origin.remote) return;
  const posted = await cluster.backend.posted(card.id);
  if (!posted || !isMerged(posted.summary)) return;
  const { tip } = await getManifest(cluster.store, posted.handover);
  const services = handoverServices(app, cluster);
  if (tip)
    await withCache(services, origin, app, (git) =>
      new CommitStore(services, card.id, origin).retire(git, tip),
    );
}
