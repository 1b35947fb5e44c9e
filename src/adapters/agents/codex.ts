import { z } from "zod";
import { clip, some } from "../../kernel/text.ts";
import type { Usage } from "../../steps/usage.ts";
import { platform } from "../platform/current.ts";
import { apiProblem } from "./api-problem.ts";
import { codexTemporary } from "./codex-home.ts";
import { readRollout, type Totals, totalsSchema } from "./codex-rollout.ts";
import { equipCodex } from "./codex-tool-settings.ts";
import type { Conclusion, Dialogue, Driver, Turn, TurnProblem } from "./driver.ts";
import { JsonLines } from "./json-lines.ts";
import { codexLogin } from "./login.ts";
import { cannotStart, trySandbox } from "./sandbox-trial.ts";
import { otherFolders } from "./start-folder.ts";

const item = z.object({
  id: z.string().optional(),
  type: z.string(),
  text: z.string().optional(),
  message: z.string().optional(),
  command: z.string().optional(),
  status: z.string().optional(),
  changes: z.array(z.object({ path: z.string() })).optional(),
});

const lineSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("thread.started"), thread_id: z.string() }),
  z.object({ type: z.literal(["item.started", "item.completed"]), item }),
  z.object({ type: z.literal("turn.completed"), usage: totalsSchema.optional() }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
  z.object({ type: z.literal("error"), message: z.string() }),
]);

export const codexDriver: Driver = {
  credential: (env) => (env.CODEX_API_KEY ? "CODEX_API_KEY" : "login"),

  login: codexLogin,

  tellsQuota: ["login"],

  sandboxGap([program = ""], env) {
    if (!platform.hasNamespaces) return null;
    const trial = [program, "sandbox", "--", "/bin/true"];
    const ran = trySandbox(trial, { ...env, ...codexTemporary(env) });
    // Exit 2 is an older Codex that has no such trial, which says nothing of its sandbox.
    return ran.status === 0 || ran.status === 2 ? null : cannotStart("Codex", ran);
  },

  open: (turn) => new CodexDialogue(turn),
};

/** Without the network, a test that opens a loopback port fails inside the sandbox. */
export function codexPermissions({ agent, reach }: Turn): string[] {
  if (agent.equipment?.tools?.length === 0) return ["--sandbox", "read-only"];
  if (agent.permissions === "full") return ["--sandbox", "danger-full-access"];
  return [
    ...["--sandbox", "workspace-write", "-c", "sandbox_workspace_write.network_access=true"],
    // The setting `writable_roots` would replace the user's own.
    ...reach.write.flatMap((folder) => ["--add-dir", folder]),
  ];
}

class CodexDialogue implements Dialogue {
  readonly args: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  readonly #turn: Turn;
  readonly #lines = new JsonLines(lineSchema, (line) => this.#read(line));
  readonly #denials: string[] = [];
  readonly #tools = new Set<string>();
  readonly #beganAt = Date.now();
  #polled = "";
  #wasOffline = false;
  sessionId: string | null;
  #reply = "";
  #totals: Totals | null = null;
  /** Undefined until the turn has said how it ended. */
  #failure: string | null | undefined;

  constructor(turn: Turn) {
    const { agent, session, images = [] } = turn;
    this.#turn = turn;
    this.sessionId = session?.id ?? null;
    // A resumed thread goes to today's default model unless it is told its own.
    const model = agent.model ?? session?.carry.model;
    const equipped = equipCodex(turn);
    this.env = { ...codexTemporary(turn.env), ...equipped.env };
    this.args = [
      ...["exec", "--json", "-c", 'approval_policy="never"'],
      ...otherFolders(turn).flatMap((folder) => ["--add-dir", folder]),
      ...codexPermissions(turn),
      ...equipped.args,
      ...(agent.effort ? ["-c", `model_reasoning_effort=${JSON.stringify(agent.effort)}`] : []),
      ...(session ? ["resume", session.id] : []),
      ...(model ? ["--model", String(model)] : []),
      // Codex splits this flag at commas. The prompt still names a file that is left out for that.
      ...images.flatMap(({ path }) => (path.includes(",") ? [] : `--image=${path}`)),
      "-",
    ];
  }

  get openTools(): number {
    return this.#tools.size;
  }

  async poll(): Promise<void> {
    if (this.sessionId === null) return;
    const { totals, model } = await this.#readRollout(this.sessionId);
    if (!totals || this.#failure !== undefined || JSON.stringify(totals) === this.#polled) return;
    this.#polled = JSON.stringify(totals);
    const { listener, session } = this.#turn;
    listener.usage(usageSince(totals, session), model, this.#carry(totals, model));
  }

  hear(stdout: string): void {
    this.#lines.add(stdout);
  }

  async conclude({ stderr }: { stderr: string }): Promise<Conclusion> {
    const noResult = this.#lines.finish();
    const rollout = this.sessionId === null ? null : await this.#readRollout(this.sessionId);
    const totals = this.#totals ?? rollout?.totals ?? null;
    const model = rollout?.model ?? null;
    return {
      problem: this.#problem(noResult, stderr),
      finished: this.#failure === null,
      reply: this.#reply,
      usage: totals && usageSince(totals, this.#turn.session),
      model,
      denials: this.#denials,
      carry: this.#carry(totals, model),
    };
  }

  /** A resumed thread's file also has its earlier turns' figures, which others may since have replaced. */
  async #readRollout(thread: string): ReturnType<typeof readRollout> {
    const rollout = await readRollout(this.#turn.env, thread);
    for (const quota of rollout.quotas.values())
      if (quota.toldAt >= this.#beganAt) this.#turn.listener.quota(quota);
    return rollout;
  }

  #carry(totals: Totals | null, model: string | null): Conclusion["carry"] {
    return { ...this.#turn.session?.carry, ...totals, ...(model && { model }) };
  }

  #problem(noResult: TurnProblem, stderr: string): TurnProblem | null {
    if (this.#failure === null) return null;
    if (this.#failure !== undefined) return apiProblem(this.#failure);
    const lost = /no rollout found.*/.exec(stderr)?.[0];
    return lost ? { end: "lost", code: "session_lost", detail: lost } : noResult;
  }

  #read(line: z.infer<typeof lineSchema>): void {
    const { listener } = this.#turn;
    // Codex waits for a network without end, which would be taken for work and keep a failover out.
    const isOffline = line.type === "error" && /waiting for network/i.test(line.message);
    if (isOffline && this.#wasOffline) listener.stop(apiProblem(line.message, 503));
    this.#wasOffline = isOffline;
    switch (line.type) {
      case "thread.started":
        this.sessionId = line.thread_id;
        void listener.connected(line.thread_id);
        break;
      case "turn.completed":
        this.#failure = null;
        this.#totals = line.usage ?? null;
        break;
      case "turn.failed":
        this.#failure = line.error.message;
        break;
      case "error":
        listener.action(clip(line.message, 200));
        break;
      default:
        this.#readItem(line.item, line.type === "item.completed");
    }
  }

  #readItem(it: z.infer<typeof item>, completed: boolean): void {
    const { listener } = this.#turn;
    const command = it.command?.replace(/^\S*sh -l?c (['"]?)(.*)\1$/s, "$2");
    if (completed) this.#tools.delete(it.id ?? "");
    else if (it.type !== "todo_list") this.#tools.add(it.id ?? "");
    if (command && !completed) listener.action(clip(`$ ${command}`, 200));
    if (!completed) return;
    if (it.status === "declined") this.#denials.push(clip(command ?? it.type, 200));
    if (it.changes) listener.action(`Edit ${some(it.changes.map(({ path }) => path))}`);
    if (it.type === "agent_message") this.#reply = it.text ?? "";
    // An item of type `error` can be a mere warning, so it is only logged.
    const words = it.text ?? it.message;
    if (words) listener.output(words);
  }
}

/** Codex counts tokens over the whole thread, and counts cached ones as input too. */
export function usageSince(totals: Totals, session: Turn["session"]): Usage {
  const more = (name: keyof Totals): number =>
    Math.max(0, totals[name] - Number(session?.carry[name] ?? 0));
  return {
    inputTokens: Math.max(0, more("input_tokens") - more("cached_input_tokens")),
    cachedTokens: more("cached_input_tokens"),
    outputTokens: more("output_tokens"),
    costUsd: null,
  };
}
