import { runInBackground } from "../../app/background/runner.ts";
import { openApp } from "../../app/open.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { untilSignalled } from "../signals.ts";

export async function carry(invocation: Invocation, run: string): Promise<number> {
  const controller = new AbortController();
  void untilSignalled().then(() => controller.abort());
  await runInBackground(openApp(invocation), run, controller.signal);
  return EXIT.succeeded;
}
