import { diagnose } from "../../app/doctor.ts";
import { initRepository } from "../../app/init.ts";
import { openApp } from "../../app/open.ts";
import { rehearse } from "../../features/proof/rehearse.ts";
import { drive } from "../attend.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { reasonLines } from "../render/reason.ts";
import { safe } from "../render/style.ts";
import { mark } from "../render/words.ts";

export async function init(invocation: Invocation): Promise<number> {
  const result = await initRepository(invocation);
  const { file, created, check, setup, agent } = result;
  invocation.print(result, (style) => [
    safe(created ? `Wrote ${file}` : `${file} is there already, and was left as it is.`),
    ...style.table([
      [style.dim("  check"), safe(check ?? "none found: name one in that file")],
      [style.dim("  setup"), safe(setup ?? "none needed")],
      [style.dim("  agent"), safe(agent ?? "none installed: `drover doctor` says how to get one")],
    ]),
    "",
    `Next: ${style.cyan('drover do "what you want changed"')}`,
  ]);
  return EXIT.succeeded;
}

export async function doctor(
  invocation: Invocation,
  flags: { rehearse?: boolean },
): Promise<number> {
  const checks = await diagnose(invocation);
  const canRehearse = checks.every(({ name, status }) => status !== "failed" || name === "agents");
  if (flags.rehearse && canRehearse) {
    const app = openApp(invocation);
    checks.push(...(await rehearse(app, (id) => drive(invocation, app, id, {}))));
  }
  const ok = checks.every(({ status }) => status !== "failed");
  invocation.print({ ok, checks }, (style) => {
    const signs = {
      ok: mark(style, "succeeded"),
      warning: style.yellow("!"),
      failed: mark(style, "failed"),
    };
    return checks.flatMap(({ name, status, ...said }) =>
      reasonLines(style, `${signs[status]} ${name.padEnd(10)}  `, said),
    );
  });
  return ok ? EXIT.succeeded : EXIT.failed;
}
