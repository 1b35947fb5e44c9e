/** One way to break a change. */
export interface Fault {
  readonly file: string;
  readonly line: number;
  /** Such as "`>=` can become `>`". */
  readonly words: string;
  /** It puts a hunk back as the base has it. */
  readonly undoes: boolean;
  /** No other fault stands in for it, should it not build. */
  readonly standsAlone: boolean;
  /** It is in an edit with no code to break, such as one to data. */
  readonly isAside: boolean;
  /** It can matter only if one of these runs. Empty where that cannot be told. */
  readonly probes: readonly number[];
  /** The same for the faults of one function. */
  readonly scope: string;
  /**
   * The lines that it alters, as a comment for the end of the file. With that, a test that only
   * looks for words in the source still finds them.
   */
  readonly original: string;
  /** The file with the fault in it, or null if that is not good syntax, or only its probes are wanted. */
  text(): Promise<string | null>;
}
