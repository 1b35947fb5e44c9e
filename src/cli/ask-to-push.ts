import { safe } from "./render/style.ts";

export async function askToPush(where: string): Promise<boolean> {
  const { confirm, isCancel } = await import("@clack/prompts");
  const message = safe(
    `May Drover push branches to ${where}, and open draft pull requests there? It asks once.`,
  );
  const answer = await confirm({ message });
  // Nothing has been stored or started, so Ctrl-C simply leaves.
  return isCancel(answer) ? process.exit(130) : answer;
}
