import type { World } from "../../../adapters/files/world.ts";
import { readEdits, type StoredEdit, variantOf } from "../../../adapters/proof/edits.ts";
import { kindOf } from "../../../adapters/proof/findings/kinds.ts";
import {
  except,
  having,
  placeOf,
  type TestResult,
} from "../../../adapters/proof/results/result.ts";
import { causeIn } from "../../../adapters/proof/results/why-failed.ts";
import { type Outcome, Trials } from "../../../adapters/proof/trial.ts";
import type { HandlerOf } from "../../../kernel/effect.ts";
import { clip } from "../../../kernel/text.ts";
import type { crossTest } from "../machine/attempts/contracts.ts";
import type { Fared } from "../machine/attempts/state.ts";

const MAX_NAMED = 3;

/** How languages say that a test uses a module, a name or a signature that the code does not have. */
const LACKS_NAME = new RegExp(
  [
    /Cannot find (module|package|name)|ERR_MODULE_NOT_FOUND|Failed to (load|resolve) /,
    /does not provide an export|Named export .* not found|has no exported member/,
    /is not (a function|a constructor|defined)|does not exist on type|property does not exist/,
    /Cannot (read properties of undefined|destructure property)/,
    /ModuleNotFoundError|ImportError|NameError|(has no|does not have the) attribute/,
    /unexpected keyword argument|positional arguments?\b/,
    /undefined: \w|\[(build|setup) failed\]|could not compile|cannot find symbol/,
    /NoMethodError|uninitialized constant|error CS\d+|: (command )?not found/,
  ]
    .map(({ source }) => source)
    .join("|"),
);

const ASSERTS = /AssertionError|ERR_ASSERTION/;

type Tally = Omit<Fared, "attempt">;

type Ran = Pick<Outcome, "ok" | "couldNotStart" | "tests" | "output">;

export function crossTestHandler(world: World): HandlerOf<typeof crossTest> {
  return {
    async perform({ site, checks, base, commit, others }, context) {
      const trials = new Trials(world, site, context);
      const testsOf = (at: string): Promise<StoredEdit[]> =>
        readEdits(trials.git, base, at, (path) => kindOf(path) !== "source");
      const own = (await testsOf(commit)).map((it) => ({
        path: it.path,
        entry: it.entries.before,
      }));
      const fared: Fared[] = [];
      for (const other of others) {
        const theirs = (await testsOf(other.commit)).map(({ path, entries }) => ({
          path,
          entry: entries.after,
        }));
        const due = checks.filter(({ dir }) =>
          theirs.some(({ path }) => dir === "" || path.startsWith(`${dir}/`)),
        );
        const index = await trials.scratchPath("index");
        const variant = await variantOf(trials.git, commit, [...own, ...theirs], index);
        const tallies: Tally[] = [];
        for (const check of due) {
          const before = await trials.onBase(base, check);
          const run = async (): Promise<Tally> =>
            tally(
              await trials.run(variant, check, `Running attempt ${other.number}'s tests`),
              before,
            );
          const first = await run();
          // A flaky test must not decide.
          const second = first.failed > 0 ? await run() : first;
          tallies.push(second.failed < first.failed ? second : first);
        }
        const total = (what: "passed" | "failed" | "unfit"): number =>
          tallies.reduce((sum, it) => sum + it[what], 0);
        fared.push({
          attempt: other.number,
          ...{ passed: total("passed"), failed: total("failed"), unfit: total("unfit") },
          failures: tallies.flatMap(({ failures }) => failures).slice(0, MAX_NAMED),
        });
      }
      return fared;
    },
  };
}

/** What a run under another's tests shows beyond the base's own. A check that names no tests counts as one. */
export function tally({ ok, couldNotStart, tests, output }: Ran, base: Pick<Ran, "tests">): Tally {
  const broken = except(having("failed", tests), having("failed", base.tests), placeOf);
  if (!tests?.length || (!ok && having("failed", tests).length === 0)) {
    const isUnfit = !ok && (couldNotStart || LACKS_NAME.test(output));
    const failed = Number(!ok && !isUnfit);
    return { passed: Number(ok), failed, unfit: Number(isUnfit), failures: [] };
  }
  const isUnfit = (test: TestResult): boolean => {
    const cause = causeIn(output, [test])?.split("\n").slice(1).join("\n") ?? "";
    if (cause && (!test.whole || ASSERTS.test(cause))) return LACKS_NAME.test(cause);
    // Its error may be any in the output, and a file that stopped short of an assertion did not load.
    return LACKS_NAME.test(output) || (test.whole === true && !ASSERTS.test(output));
  };
  const failed = broken.filter((test) => !isUnfit(test));
  return {
    passed: except(having("passed", tests), having("passed", base.tests)).length,
    failed: failed.length,
    unfit: broken.length - failed.length,
    failures: failed.map(({ name }) => clip(name, 100)),
  };
}
