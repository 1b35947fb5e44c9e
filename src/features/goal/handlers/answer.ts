import { join } from "node:path";
import { readText } from "../../../adapters/files/durable.ts";
import type { World } from "../../../adapters/files/world.ts";
import type { HandlerOf } from "../../../kernel/effect.ts";
import { jsonObject } from "../../../kernel/markdown.ts";
import { capital, clip } from "../../../kernel/text.ts";
import { readVerdict } from "../../change/machine/documents/verdict.ts";
import { ANSWER_FILES } from "../machine/agent-tasks.ts";
import type { Answered, readAnswer } from "../machine/contracts.ts";
import type { Named } from "../machine/state.ts";
import { storePlan } from "../plan.ts";
import { removeCopies } from "./checkout.ts";

const MAX_FINDINGS = 50;
const MAX_FINDING_CHARS = 2000;

/** Only the document counts. What the agent did to the worktree goes nowhere. */
export function answerHandler(world: World): HandlerOf<typeof readAnswer> {
  return {
    async perform({ workspace: { snapshot, documentsDir }, step, repos, completed }) {
      if (!completed) return { snapshot, problem: null, facts: {} };
      const file = join(documentsDir, ANSWER_FILES[step]);
      const text = await readText(file);
      const found =
        text === null
          ? "It has not been written."
          : await (step === "breakdown" ? planIn(world, repos, text) : reviewIn(world, text));
      if (typeof found === "string") {
        const message = `${file} cannot be used. ${found}`;
        return { snapshot, problem: { code: "invalid_plan", message }, facts: {} };
      }
      await removeCopies(documentsDir);
      return { snapshot, problem: null, facts: found };
    },
  };
}

const sentence = (clause: string): string => `${capital(clause)}.`;

async function planIn(
  world: World,
  repos: readonly Named[],
  text: string,
): Promise<Answered | string> {
  const json = jsonObject(text);
  const plan = typeof json === "string" ? sentence(json) : await storePlan(world, repos, json);
  return typeof plan === "string" ? plan : { plan };
}

function reviewIn({ redact }: World, text: string): Answered | string {
  const verdict = readVerdict(text);
  if (typeof verdict === "string") return sentence(verdict);
  const { must_fix, should_fix, nice_to_have } = verdict.findings;
  const kept = (all: readonly string[]): string[] =>
    all.slice(0, MAX_FINDINGS).map((it) => clip(redact(it), MAX_FINDING_CHARS));
  return { review: { missing: kept(must_fix), remarks: kept([...should_fix, ...nice_to_have]) } };
}
