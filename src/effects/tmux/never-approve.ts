import { posix } from "node:path";
import { RE2JS } from "re2js";

// These read a command as it is shown, so they stop slips and not an agent that hides its intent.

const DELETES = /\b(rm|rmdir|unlink|shred|trash|rmSync|rmtree|Remove-Item|delete|remove)\b/i;

const RULES = {
  push: /\b(git|hg|jj|docker|podman)\b[^;|&]*\b(push|send-pack)\b|\bforce[- ]push|\bpush(ing)? (to|it|the|this|these|now|changes)\b|\bpush\?|\bgh (pr (merge|create)|repo (sync|delete))/i,
  sudo: /\b(sudo|doas|pkexec)\b|\bsu (-|root\b)/i,
  publish:
    /\b(un)?publish(ing)?\b|\btwine\b|\b(gem|nuget|helm) push\b|\bgh release\b|\b(run|make|yarn|pnpm) release\b|\b(semantic-release|goreleaser)\b/i,
  deploy:
    /\b(re)?deploy|\b(terraform|tofu|pulumi|cdk)\b[^;|&]*\b(apply|destroy|up)\b|\bkubectl\b[^;|&]*\b(apply|create|delete|rollout|scale|patch|replace|set)\b|\bhelm (install|upgrade|uninstall|rollback)\b|\bansible-playbook\b|\bvercel\b|--prod\b|\bto production\b/i,
  credentials:
    /\.(ssh|aws|gnupg|kube|azure|netrc|npmrc|pypirc|pgpass|pem|p12)\b|(?<![\w)\]])\.env\b(?!\.(example|sample))|\bid_(rsa|ed25519|ecdsa|dsa)\b|credentials?\b|\bsecrets?\b|\.docker\/config|\.config\/(gh|gcloud)\b|\bauth(\.json| token)\b|\/etc\/shadow|\/environ\b|\bprintenv\b|(^|[$;|&] ?)env\s*($|\|)|find-\w+-password|\$\{?\w*(TOKEN|SECRET|PASSWORD|API_?KEY)/im,
} as const;

export const BUILT_IN_RULES = ["delete", ...Object.keys(RULES)];

export interface NeverApprove {
  /** The user's own patterns. */
  readonly also: readonly string[];
  /** The built-in rules that the user has lifted. */
  readonly lifted: readonly string[];
}

/** The first rule that a prompt's text meets. `root` is the worktree, if the pane is in one. */
export function forbiddenBy(text: string, root: string | null, list: NeverApprove): string | null {
  const lines = text.split("\n").map((line) => line.trim());
  // A line may have been wrapped at a space, or in the middle of a word.
  const spaced = lines.join(" ").replace(/\s+/g, " ");
  const mended = lines.slice(1).map((line, index) => `${lines[index]}${line}`);
  const forms = [text, spaced, ...mended].map((it) => it.replace(/['"\\]/g, ""));
  const met = [
    ...Object.entries(RULES).flatMap(([name, rule]) =>
      forms.some((form) => rule.test(form)) ? name : [],
    ),
    ...(forms.some((form) => DELETES.test(form)) && leaves(spaced, root) ? ["delete"] : []),
  ].find((name) => !list.lifted.includes(name));
  const meets = (pattern: string): boolean => {
    const compiled = RE2JS.compile(pattern, RE2JS.CASE_INSENSITIVE | RE2JS.MULTILINE);
    return [spaced, ...forms].some((form) => compiled.matcher(form).find());
  };
  return met ?? list.also.find(meets) ?? null;
}

/** Some path is outside the worktree, or cannot be known from here. */
function leaves(command: string, root: string | null): boolean {
  if (root === null || /\$[\w({]|`[^`]*`\/|\bxargs\b|\bcd( -)? ?(;|&|$)/.test(command)) return true;
  return command
    .replaceAll(`${root}/`, "./")
    .split(/[\s'"`=(),;|&<>{}]+/)
    .filter((word) => word !== "/dev/null" && word !== root)
    .some((word) => /^(~|\/|\.\.(\/|$))/.test(posix.normalize(word)));
}
