import type { Effect } from "../../../kernel/effect.ts";
import { invariant } from "../../../kernel/errors.ts";
import { Draft, type EffectInput, type Machine } from "../../../kernel/machine.ts";
import { hold, question, timer } from "../../../kernel/waits.ts";
import { confirmStart, decideCommand, type QueueCommand } from "./commands.ts";
import { checkQuota, conclude, disarm, tend } from "./contracts.ts";
import { hearQuota, type Leave } from "./delays.ts";
import { begin, evolve, QUEUE_EVENTS, type QueueDraft, type QueueEvent } from "./events.ts";
import { absorbGoal } from "./goals.ts";
import { absorbGuess, owedGuesses } from "./guesses.ts";
import { closeLanding } from "./landing.ts";
import { outline } from "./outline.ts";
import { mergeQuestion, startQuestion } from "./questions.ts";
import { absorb } from "./results.ts";
import { schedule } from "./schedule.ts";
import { entryOf, type QueueState, type Rest } from "./state.ts";

/** Orders changes across repositories, and then lands them. Each change is a run of its own. */
export const queueMachine: Machine<QueueState, QueueEvent, null, QueueCommand> = {
  kind: "queue",
  format: 1,
  events: QUEUE_EVENTS,
  begin,
  evolve,
  owed,
  outline,
  ending: (state) => state.ending,
  decide(state, input) {
    const draft = new Draft(state, evolve);
    const refusal = input.type === "command" && decideCommand(draft, input.command);
    if (refusal) return refusal;
    const leave = input.type === "result" ? decideResult(draft, input) : null;
    schedule(draft, input.at, leave);
    return draft.events;
  },
};

function decideResult(draft: QueueDraft, input: EffectInput): Leave | null {
  const { rest, goals, jobs } = draft.state;
  const [id = "", job] = Object.entries(jobs).find(([, it]) => it.key === input.key) ?? [];
  const [entry, goal] = [entryOf(draft.state, id), goals.find((it) => it.id === id)];
  const guessed = draft.state.entries.find(({ guess }) => guess?.key === input.key);
  if (rest?.key === input.key) endRest(draft, rest, input);
  else if (guessed) absorbGuess(draft, guessed, input);
  else if (goal && job) absorbGoal(draft, goal, job, input);
  else {
    invariant(entry && job, `${input.key} is not under way`);
    if (job.work.do === "check_quota") return hearQuota(draft, entry, job.work.quota, input);
    absorb(draft, entry, job, input);
  }
  return null;
}

function endRest(draft: QueueDraft, rest: Rest, input: EffectInput): void {
  const { landing } = draft.state;
  draft.add({ type: "queue.rested", rest: null });
  if (rest.for === "resume" || rest.for === "time") return;
  const agreed = question.result(input).option === "yes";
  if (rest.for === "start" && agreed) confirmStart(draft);
  else if (rest.for === "start") draft.add({ type: "queue.planned", plan: null });
  else if (agreed && landing)
    draft.add({ type: "landing.ordered", landing: { ...landing, confirmed: true } });
  else closeLanding(draft);
}

function owed(state: QueueState): Effect[] {
  const { rest, plan, entries, goals, jobs } = state;
  if (rest?.for === "resume") return [hold.owe(rest.key, { reason: rest.reason })];
  if (rest?.for === "time")
    return [timer.owe(rest.key, { untilMs: rest.untilMs, reason: rest.reason })];
  if (rest && plan)
    return [
      question.owe(
        rest.key,
        rest.for === "start" ? startQuestion(state, plan, state.listed) : mergeQuestion(state),
      ),
    ];
  const ofJobs = [...entries, ...goals].flatMap(({ id: change }) => {
    const job = jobs[change];
    if (!job) return [];
    const { key, work } = job;
    if (work.do === "await-room") return [];
    if (work.do === "wait") return timer.owe(key, { untilMs: work.untilMs, reason: work.reason });
    if (work.do === "check_quota") return checkQuota.owe(key, { change, quota: work.quota });
    if (work.do === "conclude") return conclude.owe(key, { goal: change, begins: work.begins });
    const workedMs = entryOf(state, change)?.workedMs ?? 0;
    return work.do === "disarm"
      ? disarm.owe(key, { change })
      : tend.owe(key, { change, task: work, workedMs });
  });
  return [...ofJobs, ...owedGuesses(state)];
}
