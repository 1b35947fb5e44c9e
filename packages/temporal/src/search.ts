import { defineSearchAttributeKey, type SearchAttributePair } from "@temporalio/common";
import type { RunFilter } from "../../../src/kernel/engine.ts";
import { hasEnded } from "../../../src/kernel/run.ts";
import type { Posted } from "../../../src/runtime/cluster/contract.ts";

// What the visibility store can select runs by. A query may give a few runs too many, and never too few.

const KIND = defineSearchAttributeKey("DroverKind", "KEYWORD");
const REPO = defineSearchAttributeKey("DroverRepo", "KEYWORD");
const OPEN = defineSearchAttributeKey("DroverOpen", "BOOL");
const UPDATED = defineSearchAttributeKey("DroverUpdated", "DATETIME");

export const ATTRIBUTES = [KIND, REPO, OPEN, UPDATED];

/** Each change of an attribute is an event in the history, so the time is kept only this finely. */
const GRAIN_MS = 60_000;

const coarse = (ms: number): Date => new Date(ms - (ms % GRAIN_MS));

/** It fits a keyword's column, and needs no quoting in a query. */
const keyword = (text: string): string => text.replace(/[^\w./-]/g, "_").slice(-200);

export function attributesOf({ kind, summary, updatedAt }: Posted): SearchAttributePair[] {
  return [
    { key: KIND, value: keyword(kind) },
    { key: REPO, value: keyword(summary.repo ?? "none") },
    { key: OPEN, value: !hasEnded(summary.status) },
    { key: UPDATED, value: coarse(updatedAt) },
  ];
}

export function conditionsFor({ kind, repo, open, updatedSince }: RunFilter): string[] {
  return [
    kind && `${KIND.name} = "${keyword(kind)}"`,
    repo && `${REPO.name} = "${keyword(repo)}"`,
    open && `${OPEN.name} = true`,
    updatedSince && `${UPDATED.name} >= "${coarse(updatedSince).toISOString()}"`,
  ].filter((it) => typeof it === "string" && it !== "") as string[];
}
