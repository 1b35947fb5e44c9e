import { randomUUID } from "node:crypto";
import { Tail, WholeLines } from "../process/output.ts";
import type { Driver } from "./driver.ts";
import { equippedEnv } from "./tool-settings.ts";

const MAX_REPLY_CHARS = 200_000;

/** Any program: the prompt on stdin, the reply on stdout, and exit 0 if the turn ran. */
export const commandDriver: Driver = {
  credential: () => "own",
  sandboxGap: () => null,

  open(turn) {
    const { session, listener } = turn;
    const tail = new Tail(MAX_REPLY_CHARS);
    const log = new WholeLines(listener.output);
    return {
      sessionId: session?.id ?? randomUUID(),
      args: [],
      env: equippedEnv(turn),
      hear(stdout) {
        tail.add(stdout);
        log.add(stdout);
      },
      async conclude() {
        log.flush();
        return {
          problem: null,
          reply: String(tail),
          usage: null,
          model: null,
          denials: [],
          carry: {},
        };
      },
    };
  },
};
