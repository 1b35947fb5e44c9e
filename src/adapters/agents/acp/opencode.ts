import { z } from "zod";
import { roundUsd } from "../../../steps/usage.ts";
import { supervise } from "../../process/supervise.ts";
import type { Turn } from "../driver.ts";
import { statusLookout } from "./opencode-status.ts";
import type { Quirks } from "./quirks.ts";

const EXPORT_TIMEOUT_MS = 60_000;

const requestSchema = z.object({
  modelID: z.string(),
  providerID: z.string(),
  cost: z.number(),
  tokens: z.object({
    input: z.number(),
    output: z.number(),
    reasoning: z.number(),
    cache: z.object({ read: z.number(), write: z.number() }),
  }),
});

const exportSchema = z.object({ messages: z.array(z.object({ info: z.unknown() })) });

const settingsSchema = z.looseObject({ experimental: z.looseObject({}).optional() });

type Request = z.infer<typeof requestSchema>;

export const opencode: Quirks = {
  probe: statusLookout,

  /** Left alone it asks about nothing inside its folder, so no list could be applied. */
  env({ agent, documentsDir, env }) {
    if (agent.equipment?.tools?.length === 0) return { OPENCODE_PERMISSION: '{"*": "deny"}' };
    if (agent.permissions === "full") return {};
    const permission = {
      ...{ bash: "ask", edit: "ask", webfetch: "ask", websearch: "ask" },
      external_directory: { "*": "ask", [`${documentsDir}/*`]: "allow" },
    };
    return {
      OPENCODE_PERMISSION: JSON.stringify(permission),
      OPENCODE_CONFIG_CONTENT: goingOnAfterRefusal(env.OPENCODE_CONFIG_CONTENT || "{}"),
    };
  },

  /** Its reply counts only the turn's last request. Its export of the session has them all. */
  async account(turn, sessionId) {
    // A turn that is being stopped does not wait for this. The next one counts its requests.
    if (turn.signal.aborted) return { usage: null, carry: turn.session?.carry ?? {} };
    const all = await exportRequests(turn, sessionId);
    if (all === null) {
      const message =
        "OpenCode could not export its session, so this turn's usage is counted in its next one.";
      turn.listener.note({ code: "usage_unknown", message });
      return { usage: null, carry: turn.session?.carry ?? {} };
    }
    const own = all.slice(Number(turn.session?.carry.requests ?? 0));
    const sum = (of: (request: Request) => number): number =>
      own.reduce((total, request) => total + of(request), 0);
    const last = own.at(-1);
    return {
      model: last ? `${last.providerID}/${last.modelID}` : null,
      usage: {
        inputTokens: sum(({ tokens }) => tokens.input + tokens.cache.write),
        cachedTokens: sum(({ tokens }) => tokens.cache.read),
        outputTokens: sum(({ tokens }) => tokens.output + tokens.reasoning),
        // It gives zero for a model whose price it does not know.
        costUsd: roundUsd(sum(({ cost }) => cost)) || null,
      },
      carry: { requests: all.length },
    };
  },
};

/** It would end its turn at the first refusal. Settings that are not plain JSON stay as they are. */
function goingOnAfterRefusal(settings: string): string {
  try {
    const own = settingsSchema.parse(JSON.parse(settings));
    const experimental = { continue_loop_on_deny: true, ...own.experimental };
    return JSON.stringify({ ...own, experimental });
  } catch {
    return settings;
  }
}

async function exportRequests(turn: Turn, sessionId: string): Promise<Request[] | null> {
  const { run, cwd, env, signal, agent } = turn;
  const program = agent.command.slice(0, Math.max(1, agent.command.indexOf("acp")));
  let text = "";
  await supervise({
    ...{ run, cwd, env, signal },
    argv: [...program, "export", sessionId],
    timeoutMs: EXPORT_TIMEOUT_MS,
    namespaced: true,
    onOutput(more, stream) {
      if (stream === "stdout") text += more;
    },
  });
  try {
    const { messages } = exportSchema.parse(JSON.parse(text));
    return messages.flatMap(({ info }) => requestSchema.safeParse(info).data ?? []);
  } catch {
    return null;
  }
}
