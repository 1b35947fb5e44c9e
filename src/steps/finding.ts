import type { Reason } from "../kernel/errors.ts";

/** Something that a person must look at. The line is in the new file, or in the old if it is gone. */
export interface Finding extends Reason {
  readonly file: string | null;
  readonly line: number | null;
  /** It stands for the findings that a long list leaves out, and the digest is of them all. */
  readonly unlisted?: { readonly count: number; readonly digest: string };
}
