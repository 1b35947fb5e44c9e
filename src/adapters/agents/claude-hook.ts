import { z } from "zod";
import { asText } from "../../steps/condition.ts";
import { Guard, type GuardRules } from "./guard.ts";

export type ClaudeGuard = GuardRules & { readonly run: string; readonly cwd: string };

const eventSchema = z.object({
  hook_event_name: z.string(),
  tool_name: z.string(),
  tool_input: z.unknown(),
  tool_response: z.unknown().optional(),
  error: z.string().optional(),
});

/** Answers one call of the hook that Claude Code was given. */
export async function answerHook(settings: string, event: unknown): Promise<void> {
  const rules = JSON.parse(settings) as ClaudeGuard;
  const warnings: string[] = [];
  const guard = new Guard(rules, rules, (message) => warnings.push(message));
  const {
    hook_event_name: hookEventName,
    tool_name: tool,
    tool_input: input,
    tool_response,
    error,
  } = eventSchema.parse(event);
  let refusal: string | null = null;
  if (hookEventName === "PreToolUse") refusal = await guard.before(tool, input);
  else
    await guard.after(
      tool,
      input,
      error === undefined ? { output: asText(tool_response) } : { error },
    );
  const denial = { hookEventName, permissionDecision: "deny", permissionDecisionReason: refusal };
  const answer = {
    ...(refusal && { hookSpecificOutput: denial }),
    ...(warnings.length > 0 && { systemMessage: warnings.join("\n") }),
  };
  process.stdout.write(JSON.stringify(answer));
}
