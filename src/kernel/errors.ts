import type { Remedy } from "./remedy.ts";

/** The codes that a reason can have. Each layer's and each kind's `reasons.ts` adds its own. */
export interface Codes {
  kernel:
    | "bad_answer"
    | "cancelled"
    | "crash_loop"
    | "disk_full"
    | "internal_error"
    | "no_question"
    | "paused"
    | "request_reused"
    | "run_cancelled"
    | "run_ended"
    | "system_error";
}

export type ReasonCode = Codes[keyof Codes];

/** Why something waits, failed or was refused. */
export interface Reason {
  readonly code: ReasonCode;
  /** The cause and the way on, in words that suit every interface: it holds no command or flag. */
  readonly message: string;
  readonly remedies?: readonly Remedy[] | undefined;
}

/** A reason with nothing else on it, and with no list of remedies unless it has some. */
export function reasonOf({ code, message, remedies }: Reason): Reason {
  return remedies?.length ? { code, message, remedies } : { code, message };
}

/** A failure that a person can act on. An effect that throws one parks its run with that reason. */
export class DroverError extends Error implements Reason {
  readonly code: ReasonCode;
  readonly remedies: Reason["remedies"];

  constructor(
    code: ReasonCode,
    message: string,
    options?: ErrorOptions & Pick<Reason, "remedies">,
  ) {
    super(message, options);
    this.code = code;
    this.remedies = options?.remedies;
  }

  static from({ code, message, remedies }: Reason): DroverError {
    return new this(code, message, { remedies });
  }
}

/** Bad usage or invalid input: nothing was started and nothing was written. */
export class InputError extends DroverError {}

export function diskFull(cause: unknown): DroverError {
  return new DroverError(
    "disk_full",
    "The disk is full. Everything recorded so far is safe: free some space, then try again.",
    { cause },
  );
}

export function requestReused(request: string): InputError {
  const message = `The id ${request} was already used for a different request. Send this one under a new id.`;
  return new InputError("request_reused", message);
}

/** The `code` of a system error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Puts anything that was thrown into words for a person. */
export function explain(error: unknown): Reason {
  if (error instanceof DroverError) return reasonOf(error);
  const code = errorCode(error);
  if (code === "ENOSPC" || code === "EDQUOT") return explain(diskFull(error));
  if (error instanceof Error && "syscall" in error) {
    return {
      code: "system_error",
      message: `The system refused an operation (${error.message}). Check that path and its permissions, then try again.`,
    };
  }
  return {
    code: "internal_error",
    message: `Drover hit a bug of its own: ${errorMessage(error)}. Run the command again with DROVER_DEBUG=1 and report what it prints.`,
  };
}

export function invariant(condition: unknown, message: string): asserts condition {
  if (!condition) throw new Error(message);
}
