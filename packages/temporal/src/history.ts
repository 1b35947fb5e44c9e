import type { Client } from "@temporalio/client";
import { defaultPayloadConverter, type Payload } from "@temporalio/common";
import type {
  Decision,
  News,
  Order,
  Posted,
  Reading,
} from "../../../src/runtime/cluster/contract.ts";
import { type Carried, MEMO, postToRun, repliesOf, type Tally, written } from "./protocol.ts";

// Reads workflows from their histories, which the server gives whether or not any worker is up.

type Page = Awaited<ReturnType<Client["workflowService"]["getWorkflowExecutionHistory"]>>;
type HistoryEvent = NonNullable<NonNullable<Page["history"]>["events"]>[number];

/** A worker takes a workflow task within moments, so one this old has nobody to take it. */
const UNATTENDED_MS = 5000;

const decode = <T>(payload: Payload | null | undefined): T | undefined =>
  payload ? defaultPayloadConverter.fromPayload<T>(payload) : undefined;

const firstOf = <T>(payloads: { payloads?: Payload[] | null } | null | undefined): T | undefined =>
  decode<T>(payloads?.payloads?.[0]);

/** With `signal`, it waits for more until the execution closes. */
export async function* eventsOf(
  client: Client,
  execution: { workflowId: string; runId?: string },
  signal?: AbortSignal,
): AsyncIterable<HistoryEvent> {
  const { namespace } = client.options;
  let nextPageToken: Uint8Array | undefined;
  do {
    const request = { namespace, execution, nextPageToken, waitNewEvent: signal !== undefined };
    const ask = (): Promise<Page> => client.workflowService.getWorkflowExecutionHistory(request);
    signal?.throwIfAborted();
    // The client never takes its listener off a signal, so each call has its own.
    const page = await (signal ? client.withAbortSignal(AbortSignal.any([signal]), ask) : ask());
    yield* page.history?.events ?? [];
    nextPageToken = page.nextPageToken;
  } while (nextPageToken?.length);
}

export function newsIn(event: HistoryEvent): News[] {
  const carried = firstOf<Carried>(event.workflowExecutionStartedEventAttributes?.input);
  const posted =
    carried?.posted ??
    decode<Posted>(event.workflowPropertiesModifiedEventAttributes?.upsertedMemo?.fields?.[MEMO]);
  if (posted) return [{ type: "posted", posted }];
  if (event.workflowTaskScheduledEventAttributes) return [{ type: "attended", attended: false }];
  if (event.workflowTaskStartedEventAttributes) return [{ type: "attended", attended: true }];
  const result = firstOf<Decision | object>(event.markerRecordedEventAttributes?.details?.result);
  if (!result || !("replies" in result)) return [];
  const { commit, summary, replies } = result;
  return [
    ...(commit ? [{ type: "commit" as const, commit, summary }] : []),
    ...replies.map((reply) => ({ type: "reply" as const, ...reply })),
  ];
}

/** Every decision is in the history, so this gives what the query would, and what still waits. */
export async function readingFrom(events: AsyncIterable<HistoryEvent>): Promise<Reading | null> {
  let reading: Reading | null = null;
  const orders = new Map<string, Order>();
  let waitingSince: number | null = null;
  for await (const event of events) {
    const started = event.workflowExecutionStartedEventAttributes;
    const carried = firstOf<Carried>(started?.input);
    if (carried) {
      const { card, story, posted, answered } = carried;
      const execution = started?.originalExecutionRunId ?? "";
      const replies = repliesOf(answered);
      reading = { card, story, posted, execution, replies, pending: [], unattended: false };
    }
    const signalled = event.workflowExecutionSignaledEventAttributes;
    const order = signalled?.signalName === postToRun.name && firstOf<Order>(signalled.input);
    if (order && !orders.has(order.request)) orders.set(order.request, order);
    for (const news of newsIn(event)) {
      if (news.type !== "attended") reading &&= withNews(reading, news);
      else if (news.attended) waitingSince = null;
      else waitingSince ??= Number(event.eventTime?.seconds) * 1000;
    }
  }
  if (!reading) return null;
  const { replies, posted } = reading;
  const pending = [...orders.values()].filter(({ request }) => !Object.hasOwn(replies, request));
  const isDriven = posted.pid !== null || pending.some(({ reach = "none" }) => reach !== "none");
  const isStuck = waitingSince !== null && Date.now() - waitingSince > UNATTENDED_MS;
  return { ...reading, pending, unattended: isDriven && isStuck };
}

function withNews(reading: Reading, news: Exclude<News, { type: "attended" }>): Reading {
  const { story, replies } = reading;
  switch (news.type) {
    case "commit":
      return { ...reading, story: { ...story, commits: [...story.commits, news.commit] } };
    case "reply":
      return { ...reading, replies: { ...replies, [news.request]: news.refused } };
    case "posted":
      return { ...reading, posted: news.posted };
  }
}

export async function tallyFrom(events: AsyncIterable<HistoryEvent>): Promise<Tally> {
  let tally: Tally = {};
  for await (const event of events) {
    const { input } =
      event.workflowExecutionStartedEventAttributes ??
      event.workflowExecutionSignaledEventAttributes ??
      {};
    tally = written(tally, firstOf<Tally>(input) ?? {});
  }
  return tally;
}
