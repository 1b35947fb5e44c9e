import { DRIVERS } from "../../adapters/agents/drivers.ts";
import type { App } from "../../app/app.ts";
import { moment } from "../../app/moment.ts";
import type { HandlerOf } from "../../kernel/effect.ts";
import { remedy } from "../../kernel/remedy.ts";
import type { Agent } from "../../steps/agent.ts";
import type { Quota } from "../../steps/limits.ts";
import { everyAgent } from "../change/machine/attempts/state.ts";
import { changeState } from "../change/record.ts";
import type { checkQuota } from "./machine/contracts.ts";
import type { Plan, QueueState } from "./machine/state.ts";

// What agents' programs have told of their accounts' limits, held against a queue's quota.

interface Account {
  readonly name: string;
  /** An agent whose turns use it and tell nothing. */
  readonly silent: Agent | undefined;
  /** The figures for the limits that have not reset since. */
  readonly quotas: readonly Quota[];
}

const tells = ({ driver, pane, credential }: Agent): boolean =>
  !pane && (DRIVERS[driver].tellsQuota?.includes(credential) ?? false);

async function accountsOf({ engine, world }: App, changes: readonly string[]): Promise<Account[]> {
  const records = await Promise.all(changes.map((id) => engine.view(id)));
  const agents = records.flatMap((record) => everyAgent(changeState(record).params));
  return Promise.all(
    [...new Set(agents.map(({ account }) => account))].map(async (name) => ({
      name,
      silent: agents.find((it) => it.account === name && !tells(it)),
      quotas: (await world.meter.quotas(name)).filter(({ resetsAt }) => resetsAt > Date.now()),
    })),
  );
}

const used = ({ percent, limit }: Quota): string => `${percent}% of its ${limit} limit`;

export function quotaHandler(app: App): HandlerOf<typeof checkQuota> {
  return {
    async perform({ change, quota }) {
      const accounts = await accountsOf(app, [change]);
      const unknown = accounts.flatMap((it) =>
        it.silent || it.quotas.length === 0 ? it.name : [],
      );
      const [last] = accounts
        .flatMap(({ name, quotas }) => quotas.map((it) => ({ ...it, name })))
        .filter(({ percent }) => percent >= quota)
        .sort((a, b) => b.resetsAt - a.resetsAt);
      if (!last) return { over: null, unknown };
      const message = `The account ${last.name} has used ${used(last)}, and the queue's quota is ${quota}%. No change begins until that limit resets, on ${moment(last.resetsAt)}.`;
      const remedies = [remedy("Go on without a quota", "lift_quota", {})];
      const reason = { code: "quota_reached", message, remedies } as const;
      return { over: { untilMs: last.resetsAt, reason }, unknown };
    },
  };
}

/** What the quota will and will not guard, said before the queue starts. Empty if it has none. */
export async function quotaTerms(
  app: App,
  { entries }: QueueState,
  { quota }: Plan,
): Promise<string[]> {
  if (!quota) return [];
  const due = entries.filter(({ standing }) => !standing?.released).map(({ id }) => id);
  return (await accountsOf(app, due)).map(({ name, silent, quotas }) => {
    if (silent)
      return `The quota of ${quota}% does not guard ${name}: as it is run here, ${silent.provider} does not tell how much of a limit is used.`;
    const rule = `No change begins while ${name} has used ${quota}% of a limit.`;
    if (quotas.length === 0)
      return `${rule} It has told no figure yet, and is not guarded until it does.`;
    const toldAt = Math.max(...quotas.map((it) => it.toldAt));
    return `${rule} On ${moment(toldAt)} it had used ${quotas.map(used).join(" and ")}.`;
  });
}
