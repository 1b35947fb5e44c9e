import type {
  RequestPermissionRequest,
  RequestPermissionResponse,
  ToolCallUpdate,
} from "@agentclientprotocol/sdk";
import { z } from "zod";
import { clip } from "../../../kernel/text.ts";
import { confine, isListed } from "../confinement.ts";
import type { Turn } from "../driver.ts";

const inputSchema = z.object({ command: z.string() });

/** The protocol does not say whose a tool is. Gemini CLI does, and OpenCode does not ask about them. */
const metaSchema = z.object({
  "gemini-cli": z.object({ mcp: z.object({ server_name: z.string() }) }),
});

/** An agent tells of a call in pieces. This is what is known of one so far. */
interface Call {
  kind: ToolCallUpdate["kind"];
  title: string;
  command: string | null;
  paths: string[];
  /** The MCP server whose tool it is. */
  server: string | null;
  asked: boolean;
  logged: boolean;
}

/** Follows an agent's tool calls, and answers when it asks whether it may make one. */
export class ToolCalls {
  readonly denials: string[] = [];
  /** Commands that the allowlist would have refused, had the agent asked. */
  readonly unasked: string[] = [];
  readonly open = new Set<string>();
  readonly #turn: Turn;
  readonly #calls = new Map<string, Call>();

  constructor(turn: Turn) {
    this.#turn = turn;
  }

  follow(update: ToolCallUpdate): void {
    const call = this.#merge(update);
    if (update.status === "completed" || update.status === "failed")
      this.open.delete(update.toolCallId);
    else if (update.status || !call.logged) this.open.add(update.toolCallId);
    if (update.status && update.status !== "pending") this.#log(call);
    const ran = update.status === "completed" && call.kind === "execute";
    const isListing = this.#turn.agent.permissions !== "full";
    if (ran && isListing && !call.asked && !this.#permits(call)) this.unasked.push(describe(call));
  }

  answer({ toolCall, options }: RequestPermissionRequest): RequestPermissionResponse {
    const call = this.#merge(toolCall);
    call.asked = true;
    const permitted = this.#permits(call);
    if (!permitted) this.denials.push(describe(call));
    // Never "always": the agent would keep that for later calls, or save it in the user's settings.
    const option = options.find(({ kind }) => kind === (permitted ? "allow_once" : "reject_once"));
    return {
      outcome: option
        ? { outcome: "selected", optionId: option.optionId }
        : { outcome: "cancelled" },
    };
  }

  #permits({ kind, title, command, paths, server }: Call): boolean {
    const { permissions, allow, equipment } = this.#turn.agent;
    if (equipment?.tools?.length === 0) return false;
    if (permissions === "full" || kind === "think") return true;
    if (kind === "execute") return isListed(command ?? title, allow);
    if (server !== null && Object.hasOwn(equipment?.mcp ?? {}, server)) return true;
    const onFiles = ["read", "search", "edit", "delete", "move"].includes(kind ?? "");
    return onFiles && paths.length > 0 && paths.every((path) => confine(path, this.#turn));
  }

  #merge({ toolCallId, kind, title, rawInput, locations, content, _meta }: ToolCallUpdate): Call {
    const known = this.#calls.get(toolCallId);
    const diffs = (content ?? []).filter((part) => part.type === "diff");
    const paths = [...(locations ?? []), ...diffs].map(({ path }) => path);
    const call: Call = {
      ...{ asked: false, logged: false, ...known },
      kind: kind ?? known?.kind,
      title: title ?? known?.title ?? "",
      command: inputSchema.safeParse(rawInput).data?.command ?? known?.command ?? null,
      server:
        metaSchema.safeParse(_meta).data?.["gemini-cli"].mcp.server_name ?? known?.server ?? null,
      paths: paths.length > 0 ? paths : (known?.paths ?? []),
    };
    this.#calls.set(toolCallId, call);
    return call;
  }

  #log(call: Call): void {
    if (!call.logged) this.#turn.listener.action(describe(call));
    call.logged = true;
  }
}

function describe({ kind, title, command, paths: [path] }: Call): string {
  if (kind === "execute") return clip(`$ ${command ?? title}`, 200);
  return clip(kind && kind !== "other" && path ? `${kind} ${path}` : title, 200);
}
