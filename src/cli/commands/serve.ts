import { openApp } from "../../app/open.ts";
import { KINDS } from "../../features/all.ts";
import { allOperations } from "../../operations/table.ts";
import { listen } from "../../server/listen.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { untilSignalled } from "../signals.ts";

export async function serve(invocation: Invocation, flags: { port?: number }): Promise<number> {
  const app = openApp(invocation, { handsOver: true });
  const signalled = untilSignalled();
  const { close, ...address } = await listen(app, await allOperations(KINDS), flags.port);
  // On one line, since whoever started it cannot wait for the end of its output.
  if (invocation.json) process.stdout.write(`${JSON.stringify(address)}\n`);
  else
    invocation.print(address, (style) => [
      `${style.bold("The dashboard is ready.")} This link signs a browser in, so keep it to yourself:`,
      "",
      `  ${style.cyan(address.link)}`,
      "",
      style.dim(
        "The API takes the same token. Ctrl-C stops the server, and runs go on without it.",
      ),
    ]);
  await signalled;
  await close();
  return EXIT.succeeded;
}
