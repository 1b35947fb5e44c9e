import { recipesOf } from "../../adapters/proof/findings/makefile.ts";
import type { Folder } from "./folder.ts";

// A command that Drover picks by itself runs unattended, and with the network.

const REWRITES =
  /\s--(fix|write|apply|auto-?correct|update-?snapshots?)\b(?!=false|-dry-run)|\b(prettier|go(fmt|fumpt|imports)|shfmt)\b.* -\w*w\b|\brubocop\b.* -a\b|\b(jest|vitest)\b.* -u\b|\bgo fmt\b|(^|[\s@])(black|isort|(ruff|dotnet) format|(cargo|deno|dprint) fmt)(?=\s|$)(?!.*\s--(check|diff|verify))/i;

const NEVER_ENDS = /\s--watch(All)?\b(?!=false)|\b(tsc|rollup|webpack)\b.* -w\b/;

const SENDS =
  /(^|[\s/:@])(deploy|publish)(?![\w/])|\b(gh-pages|semantic-release|release-it|gh release|aws s3|scp|ssh|vercel(?! build)|(git|docker|podman|gem|nuget) push|twine upload|kubectl)(\s|$)|\s--push\b/;

/** Whether it, or a script or a rule that it leads to, rewrites files, publishes or never ends. */
export function doesMoreThanCheck(folder: Folder, command: string): boolean {
  const lines = new Set([command]);
  for (const line of lines) for (const next of calledBy(folder, line)) lines.add(next);
  return [...lines].some((line) => [REWRITES, NEVER_ENDS, SENDS].some((it) => it.test(line)));
}

function calledBy(folder: Folder, line: string): string[] {
  const words = line.split(/[\s"'@]+/).map((it) => it.replace(/^npm:/, ""));
  const isAsked = (name: string): boolean =>
    words.some((it) => (it.endsWith("*") ? name.startsWith(it.replace(/\*+$/, "")) : name === it));
  const scripts = /\b(npm|pnpm|yarn|bun|run-[sp]|concurrently|node --run|deno task)\b/.test(line)
    ? Object.entries({ ...folder.manifest.scripts, ...denoTasks(folder) })
        .filter(([name]) => isAsked(name) || isAsked(name.replace(/^(pre|post)/, "")))
        .map(([, script]) => String(script))
    : [];
  const recipes = /\bmake\b/i.test(line) ? recipesOf(folder.makefile, words) : [];
  return [...scripts, ...recipes]
    .flatMap((it) => it.replaceAll("\\\n", " ").split(/&&|\|\||[;\n]/))
    .map((it) => it.trim())
    .filter((it) => !/^@?(#|echo\b)/.test(it));
}

/** Its config may have comments, so every pair of strings in it is taken for a task. */
function denoTasks(folder: Folder): Record<string, string> {
  const config = folder.text("deno.json") || folder.text("deno.jsonc");
  const pairs = config.matchAll(/"([\w:-]+)"\s*:\s*"((?:\\.|[^"\\])*)"/g);
  return Object.fromEntries([...pairs].map(([, name, task]) => [name, task]));
}
