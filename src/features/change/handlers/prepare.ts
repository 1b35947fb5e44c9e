import { join } from "node:path";
import { writeDurably } from "../../../adapters/files/durable.ts";
import { checkoutOf } from "../../../adapters/git/git.ts";
import { resolveAgents, sandboxGaps } from "../../../app/agents.ts";
import type { App } from "../../../app/app.ts";
import { loadConfig } from "../../../app/config/load.ts";
import { requireAgentTrust } from "../../../app/trust/agent-files.ts";
import type { HandlerOf } from "../../../kernel/effect.ts";
import type { prepareAgents } from "../machine/contracts.ts";
import { planOfDoneWork } from "../machine/documents/plan.ts";
import { DOCUMENTS } from "../machine/survey.ts";

export function prepareHandler({ env }: App): HandlerOf<typeof prepareAgents> {
  return {
    async perform({ site, title, choose }) {
      const documents = {
        [DOCUMENTS.intake]: `# Intake: ${title}\n\n## What Changes\n\n- ${title}\n`,
        [DOCUMENTS.plan]: planOfDoneWork(site.branch),
      };
      for (const [name, text] of Object.entries(documents))
        await writeDurably(join(site.documentsDir, name), text);
      if (!choose) return null;
      const root = checkoutOf(site.repo);
      const config = await loadConfig(env, root);
      const agents = resolveAgents({ config, env, root, flags: choose });
      await requireAgentTrust(env, root, Object.values(agents));
      return { agents, sandboxGaps: sandboxGaps(Object.values(agents), env) };
    },
  };
}
