// A linter or a type checker in the check would object to faults and to probes, and only what
// tests notice counts. So while strength is measured, these end at once with success.

export const LINTERS = [
  ...["eslint", "biome", "oxlint", "standard", "semistandard", "ts-standard", "xo", "jshint"],
  ...["prettier", "dprint", "stylelint", "markdownlint", "knip", "tsd", "vue-tsc", "publint"],
  ...["ruff", "flake8", "pylint", "pycodestyle", "pyflakes", "black", "isort", "mypy", "pyright"],
  ...["golangci-lint", "staticcheck", "gofmt", "goimports", "cargo-clippy", "cargo-fmt"],
  ...["rubocop", "shellcheck"],
];

const RUNS_LINTER = new RegExp(
  `^((npx|bunx|uvx|(uv|poetry) run|(pnpm|bundle) exec|python3? -m) )?(${LINTERS.join("|")}|go vet|cargo (clippy|fmt)|deno (lint|fmt|check))( [^;|&()'"\`]*)?$`,
);

/** The command without those of its steps that are linters. Empty if it has no others. */
export function withoutLinters(command: string): string {
  return command
    .split("&&")
    .filter((step) => !RUNS_LINTER.test(step.trim()))
    .join("&&")
    .trim();
}
