import { randomUUID } from "node:crypto";
import { Tail } from "../process/output.ts";
import { apiTrouble, type Driver } from "./driver.ts";
import { equippedEnv } from "./equipment.ts";

const MAX_REPLY_CHARS = 200_000;

/** A provider's own notice, as the whole reply. A reply that only mentions limits is not one. */
const LIMIT_NOTICE = /^You['’]ve hit your [\w -]*limit\b[^\n]{0,200}$/;

/** Any program: the prompt on stdin, the reply on stdout, and exit 0 if the turn ran. */
export const commandDriver: Driver = {
  credential: () => "own",
  sandboxGap: () => null,

  open(turn) {
    const { session, listener } = turn;
    const tail = new Tail(MAX_REPLY_CHARS);
    return {
      sessionId: session?.id ?? randomUUID(),
      args: [],
      env: equippedEnv(turn),
      hear(stdout) {
        tail.add(stdout);
        listener.output(stdout);
      },
      async conclude() {
        const reply = String(tail);
        const trouble = LIMIT_NOTICE.test(reply.trim()) ? apiTrouble(reply.trim()) : null;
        return { trouble, reply, usage: null, model: null, denials: [], carry: {} };
      },
    };
  },
};
