import type { ReactNode } from "react";
import { Facts, Loaded, Scroll } from "../../parts/page.tsx";
import { Bullets, inOrder, Meta } from "../../parts/text.tsx";
import { api, type ReplyOf } from "../../session.ts";
import { useData } from "../../use-data.ts";
import { dollars, plural, short, spaced } from "../../words.ts";

type Step = ReplyOf<typeof api.step>;

const WHY_NEW: Readonly<Record<string, string>> = {
  first_entry: "this is the first step on its thread.",
  fresh_by_design:
    "this step starts afresh by design, so that it judges with its own eyes or keeps to its own task.",
  parallel_branch:
    "a parallel branch cannot continue a thread from before its fork, so it was told what had happened.",
  session_lost: "the thread's earlier session was lost, so it was told what had happened.",
  failover: "another agent took over, as the first one's account was closed.",
};

function whySession({ reused, reason, fidelity }: NonNullable<Step["context"]>): string {
  if (reused)
    return `Reused: it continues its thread's conversation${fidelity === "full:delta" ? ", and was told what it had missed" : ""}.`;
  const changed = /^(\w+)_changed$/.exec(reason ?? "")?.[1];
  if (changed) return `New: the thread's earlier session had another ${changed}.`;
  return `New: ${WHY_NEW[reason ?? ""] ?? `${spaced(reason ?? "no reason was recorded")}.`}`;
}

function sourced(
  value: string | null | undefined,
  source: string | null | undefined,
): string | null {
  if (!value) return null;
  return source
    ? `${value} (${source === "default" ? "by default" : `from the ${source}`})`
    : value;
}

function modelOf({ model }: Step): string {
  const { requested, actual } = model ?? {};
  if (requested && actual && requested !== actual)
    return `${actual}, although ${requested} was asked for`;
  return (
    actual ?? (requested ? `${requested} was asked for` : "Its own default, which it did not name")
  );
}

/** Exactly what an agent step was given. */
export function StepContext(props: { run: string; name: string; stamp: string }): ReactNode {
  const data = useData(["step", props], () => api.step(props.run, props.name));
  return (
    <div className="context stack">
      <Loaded data={data}>
        {(step) => (
          <>
            <Facts
              rows={{
                Session: step.context && whySession(step.context),
                Thread: sourced(step.context?.thread, step.context?.threadSource),
                Fidelity: sourced(step.context?.fidelity, step.context?.fidelitySource),
                Agent:
                  step.account && step.account !== step.provider
                    ? `${step.provider}, on the account ${step.account}`
                    : step.provider,
                Model: modelOf(step),
                Permissions: step.permissions,
              }}
            />
            {inOrder(step.prompts.map((_, index) => turnOf(step, index)))}
          </>
        )}
      </Loaded>
    </div>
  );
}

function tokensOf(
  usage: Pick<NonNullable<Step["usage"]>, "inputTokens" | "cachedTokens" | "outputTokens">,
): string {
  const { inputTokens, cachedTokens, outputTokens } = usage;
  const cached = cachedTokens > 0 ? `, ${short(cachedTokens)} cached` : "";
  return `${short(inputTokens)} tokens in${cached}, ${short(outputTokens)} out`;
}

function turnOf({ prompts, turns }: Step, index: number): ReactNode {
  const prompt = prompts[index] ?? "";
  const { end, reason, problem, usage, denials = [], session } = turns?.[index] ?? {};
  const title = prompts.length > 1 ? `Prompt of turn ${index + 1}` : "Prompt";
  const tokens = usage ? usage.inputTokens + usage.cachedTokens + usage.outputTokens : 0;
  const setbacks = [reason?.message, problem && `Sent back: ${problem.message}`];
  return (
    <div className="turn">
      <p>
        <span className="strong">{title}</span>{" "}
        <Meta>
          {plural(prompt.length, "character")}
          {spaced(end ?? "under way")}
          {usage && tokens > 0 && tokensOf(usage)}
          {usage?.costUsd != null && dollars(usage.costUsd)}
          {session && (
            <span className="mono" title={session}>
              session {session.slice(0, 8)}
            </span>
          )}
        </Meta>
      </p>
      <Scroll label={title} className="prompt">
        <pre>{prompt}</pre>
      </Scroll>
      <Bullets
        items={[...setbacks.flatMap((it) => it ?? []), ...denials.map((it) => `Denied: ${it}`)]}
      />
    </div>
  );
}
