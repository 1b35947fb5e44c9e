import { count } from "../kernel/text.ts";

/** Whether the tests notice when the changed code is broken. `docs/proof.md` says what each promises. */
export type Grade = "tested" | "partly_tested" | "untested" | "no_code" | "unmeasured";

/** A way to break the change that no test notices. The line is in the new file. */
export interface Gap {
  readonly file: string;
  readonly line: number;
  readonly message: string;
}

/** Lines of the new file on which a test caught every fault. */
export interface HeldLines {
  readonly file: string;
  readonly lines: readonly number[];
}

export interface Strength {
  readonly grade: Grade;
  /** A sentence that says why it is unmeasured, or why some faults were not tried. */
  readonly reason: string | null;
  /** At most 20. */
  readonly gaps: readonly Gap[];
  /** At most 500 lines. Absent if there are none. */
  readonly held?: readonly HeldLines[];
  /** How many faults a test noticed, how many none did, and how many there was no time for. */
  readonly caught: number;
  readonly missed: number;
  readonly untried: number;
}

export const NO_CODE: Strength = {
  grade: "no_code",
  reason: null,
  gaps: [],
  caught: 0,
  missed: 0,
  untried: 0,
};

export function unmeasured(reason: string): Strength {
  return { ...NO_CODE, grade: "unmeasured", reason };
}

/** The grade and its figures in a sentence or two, without the gaps. */
export function describeStrength({ grade, reason, caught, missed, untried }: Strength): string {
  const faults = `${count(caught + missed + untried, "fault")} put into the changed code`;
  const words = {
    tested: `Tested: the tests caught ${caught > 2 ? "all" : "the"} ${faults}.`,
    partly_tested: `Partly tested: the tests caught ${caught} of ${faults}.`,
    untested: "Untested: no test shows that the change works.",
    no_code: "It changes no code that a test could notice.",
    unmeasured: "Whether the tests would notice a fault was not measured.",
  };
  return reason ? `${words[grade]} ${reason}` : words[grade];
}
