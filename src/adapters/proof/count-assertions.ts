import { rm } from "node:fs/promises";
import type { Finding } from "../../steps/finding.ts";
import { type Edit, readBlobs } from "./edits.ts";
import { type Avoidable, avoidableIn, fewerRuns, type Tally } from "./findings/bypassed.ts";
import { withProbes } from "./languages/probed.ts";
import type { Passed } from "./strength/measure.ts";
import { Workbench } from "./strength/workbench.ts";
import type { Subject } from "./subject.ts";

const MAX_FILES = 50;

/** A run may take this long, or a tenth of the check's time if that is more. */
const LIMIT_MS = 30_000;

/**
 * Runs the base's tests on the base's code and on the new code, and counts how often each assertion
 * is reached. A run that fails shows nothing. A difference is measured twice, since it may be chance.
 */
export async function countAssertions(
  subject: Subject,
  { used, outcome }: Passed,
): Promise<Finding[]> {
  const { reading, trials } = subject;
  const files = reading.source.length > 0 && outcome.ok ? await avoidableTests(subject) : [];
  if (files.length === 0) return [];
  const fewer = await (await subject.selection()).only(files.map(({ path }) => path));
  const oldTests = undone(reading.tests).filter(([path]) => fewer.get(path) !== null);
  const dir = await trials.scratchPath("assertions");
  const bench = await Workbench.open(used, dir);
  // Each run has ids of its own, or Go would repeat a result from its cache.
  let lastId = 0;
  const tally = async (code: readonly Edit[]): Promise<Tally | null> => {
    const probed = files.map((it) => ({
      ...it,
      probes: it.sites.map((node) => ({ node, id: ++lastId })),
    }));
    const texts = probed.flatMap(({ path, text, code: { root, language }, probes }) =>
      withProbes({ path, text, root, language }, probes, {
        folder: bench.probeFolder,
        counts: true,
      }),
    );
    const overlay = new Map([...fewer, ...oldTests, ...undone(code), ...texts]);
    const { ok } = await bench.run(overlay, Math.max(LIMIT_MS, outcome.tookMs / 10));
    const counts = await bench.takeCounts();
    const all = probed.flatMap(({ probes }) => probes);
    return ok ? new Map(all.map(({ node, id }) => [node, counts.get(id) ?? 0])) : null;
  };
  const before: Tally[] = [];
  const after: Tally[] = [];
  try {
    do {
      const was = await tally(reading.source);
      // The new code goes last, so that what the check builds is left as it was.
      const now = await tally([]);
      if (!was || !now) return [];
      before.push(was);
      after.push(now);
    } while (before.length < 2 && fewerRuns(files, before, after).length > 0);
    return fewerRuns(files, before, after);
  } finally {
    await bench.restore();
    await rm(dir, { recursive: true, force: true });
  }
}

const undone = (edits: readonly Edit[]): [string, string | null][] =>
  edits.filter((it) => !it.isUnread && !it.isLink).map(({ path, before }) => [path, before]);

async function avoidableTests(subject: Subject): Promise<Avoidable[]> {
  const { near, reaching } = await subject.selection();
  const paths = [...new Set([...near, ...reaching])].slice(0, MAX_FILES);
  const name = (path: string): string => `${subject.base}:${path}`;
  const texts = await readBlobs(subject.trials.git, paths.map(name));
  const files: Avoidable[] = [];
  for (const path of paths) {
    const text = texts.get(name(path)) ?? "";
    // One that had to follow a move cannot run on both sides, and would fail the run for the rest.
    if (subject.reading.tests.some((it) => it.path === path && it.before !== text)) continue;
    const file = await avoidableIn(path, text);
    if (file) files.push(file);
  }
  return files;
}
