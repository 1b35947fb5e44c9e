import { count, some } from "../../../kernel/text.ts";
import type { DirectivesWrite, LedgerWrite, Mandate, Writes } from "./contracts.ts";
import type { Authority } from "./definition.ts";
import type { Order } from "./edges.ts";

const NEEDS: Readonly<Record<Order["kind"], Authority>> = {
  accept: "accept",
  redo: "accept",
  plan: "plan",
  stop: "plan",
  brief: "plan",
};

type Objection = string | false | null;

/** Everything in a well-formed result that its node may not write, or has left out. */
export function objections(mandate: Mandate, { ledger, directives, others }: Writes): string[] {
  const found = [
    ...(ledger ? toLedger(mandate, ledger) : []),
    ...(directives ? toDirectives(mandate, directives) : []),
    ...Object.entries(others).map(
      ([edge, texts]) =>
        mandate.writes[edge] === "signal" &&
        overfull(edge, texts.length, mandate.signalRoom[edge] ?? 0, "Keep the rest for later"),
    ),
  ];
  return found.filter((it) => typeof it === "string");
}

function overfull(what: string, wanted: number, room: number, advice: string): Objection {
  return (
    wanted > room && `${what} has room for ${Math.max(0, room)} more, not ${wanted}. ${advice}`
  );
}

function unknown(
  what: string,
  ids: readonly (string | null)[],
  known: readonly string[],
): Objection {
  const strange = ids.filter((id) => id !== null).filter((id) => !known.includes(id));
  return (
    strange.length > 0 && `${some(strange)} is no ${what}. There are: ${some(known, 12) || "none"}`
  );
}

function toLedger({ owes, room, gaps, contextIds }: Mandate, write: LedgerWrite): Objection[] {
  const cited = [...(write.next ? [write.next] : []), ...write.gaps].flatMap((it) => it.context);
  const droppable = gaps.filter(({ blocking }) => !blocking).map(({ id }) => id);
  const dropped = new Set(write.dropGaps).size;
  return [
    owes === "next" &&
      write.next === undefined &&
      "ledger.next is missing. Give the next slice, or null",
    owes === "decision" &&
      !write.decision &&
      "ledger.decision is missing. Say what you decide, and why",
    unknown("context id", cited, contextIds),
    unknown("gap that you may drop", write.dropGaps, droppable),
    overfull(
      "The gap register",
      write.gaps.length,
      room.gaps + dropped,
      "Merge some, or drop others",
    ),
    overfull(
      "The list of cards",
      Number(write.ask !== null),
      room.cards,
      "Ask when one is answered",
    ),
  ];
}

function toDirectives(mandate: Mandate, write: DirectivesWrite): Objection[] {
  const { authority, claim, room, node } = mandate;
  const { issue, standing, retire, breach, ask } = write;
  const lacks = (needed: Authority, what: string): Objection =>
    !authority.includes(needed) && `${what} needs the authority "${needed}", which ${node} lacks`;
  const accepts = issue.filter((it) => it.kind === "accept");
  const corrects = issue.some(({ kind }) => kind === "redo" || kind === "plan");
  return [
    ...issue.map(({ kind }) => lacks(NEEDS[kind], `A directive of kind ${kind}`)),
    standing.length + retire.length > 0 && lacks("plan", "Changing STANDING"),
    ...accepts.map(
      ({ boundary }) =>
        boundary !== claim &&
        `${boundary} awaits no verdict. ${claim ? `The boundary is ${claim}` : "Sound rounds need no directive"}`,
    ),
    accepts.length > 0 && corrects && "An accept cannot come with a redo or a plan. Choose one",
    accepts.length > 0 && breach && "An accept cannot come with a breach. Choose one",
    claim !== null &&
      accepts.length === 0 &&
      !corrects &&
      !breach &&
      `${claim} needs a verdict: accept it, or issue a redo`,
    !mandate.hasScout &&
      issue.some(({ kind }) => kind === "brief") &&
      "This loop has no scout to brief",
    unknown(
      "context id",
      issue.flatMap((it) => ("context" in it ? it.context : [])),
      mandate.contextIds,
    ),
    unknown(
      "open gap",
      issue.map((it) => ("gap" in it ? it.gap : null)),
      mandate.gaps.map(({ id }) => id),
    ),
    unknown(
      "live directive",
      issue.map((it) => ("supersedes" in it ? it.supersedes : null)),
      mandate.directives,
    ),
    unknown("STANDING entry that you may retire", retire, mandate.standing),
    overfull("STANDING", standing.length, room.standing + new Set(retire).size, "Retire another"),
    overfull(
      "The queue",
      issue.length,
      Math.max(1, room.directives),
      `Merge them into ${count(Math.max(1, room.directives), "directive")}`,
    ),
    overfull("The list of cards", Number(ask !== null), room.cards, "Ask when one is answered"),
  ];
}
