import { EventEmitter } from "node:events";
import { writeFileSync } from "node:fs";

// Mocha has room for one reporter, and that is the user's. So its runner is listened to instead.

/** A test, or a hook that failed. */
interface Runnable {
  readonly title: string;
  readonly file?: string;
  readonly parent?: Runnable;
  titlePath(): string[];
}

/** Has the run that this process makes written to `file`, in the form of Jest's report. */
export function reportMocha(file: string): void {
  const { emit } = EventEmitter.prototype;
  EventEmitter.prototype.emit = function (this: EventEmitter, event: string, ...args: unknown[]) {
    if (event === "start" && "suite" in this && "failures" in this) {
      EventEmitter.prototype.emit = emit;
      // A runner that one of the tests starts is not the check's.
      delete process.env.DROVER_REPORTS;
      listen(this, file);
    }
    return emit.call(this, event, ...args);
  } as typeof emit;
}

function listen(runner: EventEmitter, file: string): void {
  const testResults: object[] = [];
  for (const [event, status] of Object.entries({
    pass: "passed",
    fail: "failed",
    pending: "pending",
  })) {
    runner.on(event, (test: Runnable) => {
      const result = { ancestorTitles: test.titlePath().slice(0, -1), title: test.title, status };
      const name = test.file ?? test.parent?.file ?? "";
      testResults.push({ name, status, assertionResults: [result] });
    });
  }
  runner.prependListener("end", () => writeFileSync(file, JSON.stringify({ testResults })));
}
