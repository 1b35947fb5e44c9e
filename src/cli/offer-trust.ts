import { approve, type Request, sourceOf, Untrusted } from "../app/trust/approvals.ts";
import type { Invocation } from "./invocation.ts";
import { type Style, safe } from "./render/style.ts";

/** Each value is whole and on one line, with what a terminal would hide spelled out. */
export function requestLines(style: Style, { settings }: Request): string[] {
  const spelled = (text: string): string =>
    text.replace(/\p{C}/gu, (it) => `\\u{${it.codePointAt(0)?.toString(16)}}`);
  return Object.entries(settings).map(
    ([key, value]) => `  ${style.cyan(spelled(key))}: ${spelled(JSON.stringify(value))}`,
  );
}

export async function askToTrust(
  invocation: Invocation,
  requests: readonly Request[],
): Promise<boolean> {
  invocation.tell(
    requests.flatMap((it) => [
      safe(`${sourceOf(it)} would widen what Drover may run or expose:`),
      ...requestLines(invocation.progressStyle, it),
    ]),
  );
  const { confirm, isCancel } = await import("@clack/prompts");
  const message = "Approve that for this repository, until it changes?";
  const answer = await confirm({ message, initialValue: false });
  return isCancel(answer) ? process.exit(130) : answer;
}

/** Says whether the error was a refusal that the person has now lifted. */
export async function offerTrust(invocation: Invocation, error: unknown): Promise<boolean> {
  if (!(error instanceof Untrusted) || !(await askToTrust(invocation, error.requests)))
    return false;
  for (const request of error.requests) await approve(invocation.env, request);
  return true;
}
