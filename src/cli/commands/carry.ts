import { openApp } from "../../app/app.ts";
import { beCarrier } from "../../app/carrier/carrier.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { untilSignalled } from "../signals.ts";

export async function carry(invocation: Invocation, run: string): Promise<number> {
  const controller = new AbortController();
  void untilSignalled().then(() => controller.abort());
  await beCarrier(openApp(invocation), run, controller.signal);
  return EXIT.succeeded;
}
