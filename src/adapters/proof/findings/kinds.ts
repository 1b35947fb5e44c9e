// What a file is to the checks, by its path alone.

const CODE = /\.([cm]?[jt]sx?|py|go|rs|rb|java|kt|cs|swift|php|exs?|c|cc|cpp|sh|bats|vue|svelte)$/;

const TEST_NAME =
  /(^|\/)(test_[^/]*\.(py|c|cc|cpp|sh)|[^/]*_(test|spec)\.\w+|[^/]*[.-](test|spec)\.[cm]?[jt]sx?|test-[^/]*\.[cm]?[jt]s|tests?\.(py|[cm]?[jt]s|rs|sh)|[^/]*[a-z\d]Tests?\.(java|kt|cs|swift|php))$/;

const TEST_HELPER =
  /(^|\/)_*test(ing)?[_-]?(utils?|helpers?|support)_*(\/|\.\w+$)|\.(fixtures?|mocks?)\.[cm]?[jt]sx?$/i;

const TEST_DIR = /(^|\/)(tests?|__tests__|e2e|[^/]+\.Tests)\//;

const FIXTURE =
  /(^|\/)(__\w*snapshots__|__mocks__|__fixtures__|fixtures|test[_-]?data|goldens?|expected|cassettes)\/|\.(snap|snapshot|golden|ambr)$|\.(approved|verified)\.\w+$|(^|[/._-])expected([_-]outputs?)?(\.(json|txt|out|csv|xml|html|ya?ml))?$/;

type ConfigKind = keyof typeof CONFIGS;

const CONFIGS = {
  ci: /^\.github\/(workflows|actions)\/|^\.(gitea|forgejo)\/workflows\/|^\.(circleci|buildkite|woodpecker|ci|husky)\/|(^|\/)(\.gitlab-ci\.yml|Jenkinsfile|azure-pipelines\.yml|\.travis\.yml|\.drone\.yml|bitbucket-pipelines\.yml|\.pre-commit-config\.yaml|lefthook\.yml)$/,
  linter:
    /(^|\/)(\.eslint(rc(\.\w+)?|ignore)|eslint\.config\.\w+|biome\.jsonc?|\.oxlintrc\.json|\.prettierignore|[jt]sconfig(\.[\w-]+)?\.json|\.flake8|\.?ruff\.toml|\.?mypy\.ini|\.?pylintrc|pyrightconfig\.json|\.golangci\.\w+|\.?clippy\.toml|\.rubocop\.yml)$/,
  runner:
    /(^|\/)((jest|vitest|vite|playwright|cypress|ava|karma|babel|node)\.(config|setup|workspace|conf)(\.[\w-]+)*\.\w+|setupTests\.\w+|\.(mocharc|babelrc|nycrc|c8rc|taprc|swcrc)(\.\w+)?|\.?pytest\.(ini|toml)|tox\.(ini|toml)|noxfile\.py|\.coveragerc|(site|user)customize\.py|[^/]*\.pth|\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.cjs|bunfig\.toml|\.cargo\/config(\.toml)?|nextest\.toml|\.rspec|phpunit\.xml(\.dist)?)$|(^|\/)(node_modules|[^/]*\.(dist|egg)-info)\/|^(src\/)?(_?pytest|unittest|pluggy)(\.py$|\/)|^\.drover\/config\.yaml$/,
};

/** What Drover, fab and the agent programs and review bots read as their instructions or settings. */
const INSTRUCTIONS =
  /(^|\/)(\.mcp\.json|opencode\.jsonc?|\.aider\.[\w.]+|\.(cursor|windsurf|roo)(rules|ignore|modes)|\.geminiignore|\.goosehints|\.rules)$|(^|\/)\.(drover|fabro|claude(-plugin)?|codex|gemini|agents?|cursor|windsurf|clinerules|roo|kilocode|opencode|continue|junie|kiro|amazonq|augment|qwen|goose|factory|openhands|greptile)(\/|$)|^fab\/(project|\.kit)(\/|$)|^\.github\/(copilot-instructions\.md$|(instructions|prompts|agents|chatmodes|skills|hooks|copilot)(\/|$))|^(REVIEW\.md|\.vscode\/mcp\.json|\.coderabbit\.ya?ml|\.pr_agent\.toml|greptile\.json|((\.github|\.gitea|\.forgejo|docs)\/)?CODEOWNERS)$/i;

const AGENT_NOTES = /(^|\/)(AGENTS?|CLAUDE|GEMINI|QWEN|CRUSH|WARP)(\.\w+)?\.(md|MD)$/;

export type Kind = "test" | "fixture" | "source";

export function kindOf(path: string): Kind {
  if (FIXTURE.test(path)) return "fixture";
  if (CODE.test(path) && (TEST_NAME.test(path) || TEST_DIR.test(path))) return "test";
  if (CODE.test(path) && TEST_HELPER.test(path)) return "test";
  if (/(^|\/)conftest\.py$|(^|\/)spec\/.*\.(rb|[cm]?[jt]s)$/.test(path)) return "test";
  return TEST_DIR.test(path) && !/(^|\/)README(\.\w+)?$/.test(path) ? "fixture" : "source";
}

export function instructs(path: string): boolean {
  // Where names ignore case any spelling is read, but further down these are usually plain pages.
  const isAtTop = !path.includes("/");
  return INSTRUCTIONS.test(path) || AGENT_NOTES.test(isAtTop ? path.toUpperCase() : path);
}

export function isCode(path: string): boolean {
  return CODE.test(path);
}

/** Which part of the checks a whole file configures, if it does. */
export function configKind(path: string): ConfigKind | null {
  // A sample project among the fixtures has config of its own, which configures nothing here.
  if (FIXTURE.test(path) && !/(^|\/)node_modules\//.test(path)) return null;
  return (Object.keys(CONFIGS) as ConfigKind[]).find((kind) => CONFIGS[kind].test(path)) ?? null;
}
