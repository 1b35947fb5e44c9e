import { resolve } from "node:path";
import type { Argument, Command, Option } from "commander";
import type { Place } from "../../app/app.ts";
import { KINDS } from "../../features/all.ts";
import { clip } from "../../kernel/text.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { safe } from "../render/style.ts";

// A script only hands the words so far to `drover __complete`, so it never falls behind the commands.
// That prints a line for each candidate, with a tab before what it means. With none, files are offered.

const SCRIPTS = {
  bash: `_drover() {
  local word meaning
  COMPREPLY=()
  while IFS=$'\\t' read -r word meaning; do
    [ -n "$word" ] && COMPREPLY+=("$word")
  done < <(drover __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
  return 0
}
complete -o default -F _drover drover`,
  zsh: `#compdef drover
_drover() {
  local -a found
  found=(\${(f)"$(drover __complete -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then
    found=("\${(@)found/$'\\t'/:}")
    _describe -V drover found
  else
    _files
  fi
}
if [[ $funcstack[1] == _drover ]]; then _drover "$@"; else compdef _drover drover; fi`,
  fish: `function __drover_complete
    set -l current (commandline -ct)
    set -l found (drover __complete -- (commandline -opc)[2..] "$current" 2>/dev/null | string match -rv '^$')
    if set -q found[1]
        printf '%s\\n' $found
    else
        __fish_complete_path "$current"
    end
end
complete -c drover -f -k -a '(__drover_complete)'`,
};

const MOST_RUNS = 50;

interface Candidate {
  readonly word: string;
  readonly meaning: string;
}

export async function script(invocation: Invocation, shell: keyof typeof SCRIPTS): Promise<number> {
  invocation.print({ shell, text: SCRIPTS[shell] }, () => [SCRIPTS[shell]]);
  return EXIT.succeeded;
}

export async function complete(
  invocation: Invocation,
  words: string[],
  _flags: unknown,
  { parent }: Command,
): Promise<number> {
  const typed = words.at(-1) ?? "";
  const before = words.slice(0, -1);
  const repo = before.includes("--repo") ? before[before.indexOf("--repo") + 1] : undefined;
  const place = { env: invocation.env, cwd: resolve(repo ?? ".") };
  const all = parent ? await candidates(place, parent, before, typed) : [];
  const found = all.filter(({ word }) => word.startsWith(typed));
  invocation.print({ found }, () =>
    found.map(({ word, meaning }) => `${word}\t${safe(clip(meaning, 70))}`),
  );
  return EXIT.succeeded;
}

async function candidates(
  place: Place,
  program: Command,
  before: readonly string[],
  typed: string,
): Promise<Candidate[]> {
  let command = program;
  let given = 0;
  let awaiting: Option | undefined;
  const options = (): Option[] => [
    ...command.createHelp().visibleOptions(command),
    ...(command === program ? [] : program.options.filter(({ long }) => long !== "--version")),
  ];
  for (const word of before) {
    const sub = given === 0 && command.commands.find((it) => it.name() === word);
    // Bash makes a word of the = in --flag=value.
    if (awaiting) awaiting = word === "=" ? awaiting : undefined;
    else if (word.startsWith("-"))
      awaiting = options().find((it) => it.required && [it.long, it.short].includes(word));
    else if (sub) command = sub;
    else given++;
  }
  if (awaiting) return valuesOf(place, awaiting, typed);
  if (typed.startsWith("-"))
    return options().map((it) => ({ word: it.long ?? it.flags, meaning: it.description }));
  const help = command.createHelp();
  if (given === 0 && command.commands.length > 0)
    return help
      .visibleCommands(command)
      .map((it) => ({ word: it.name(), meaning: it.description() }));
  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[given] ?? (last?.variadic ? last : undefined);
  return argument ? valuesOf(place, argument, typed) : [];
}

async function valuesOf(
  place: Place,
  slot: Argument | Option,
  typed: string,
): Promise<Candidate[]> {
  const plain = (word: string): Candidate => ({ word, meaning: "" });
  const name = slot.name();
  if (slot.argChoices) return slot.argChoices.map(plain);
  if (name === "key" && !("flags" in slot)) {
    const { settingPaths } = await import("../../app/config/schema.ts");
    return settingPaths().map((path) => plain(path.join(".")));
  }
  const kind = { change: "change", after: "change", only: "change", queue: "queue" }[name];
  if (!kind && name !== "run") return [];
  const [{ openApp }, { listRuns }] = await Promise.all([
    import("../../app/open.ts"),
    import("../../app/runs.ts"),
  ]);
  // An id works from any folder, so one that has been begun is looked for everywhere.
  const runs = await listRuns(
    openApp({ ...place, kinds: KINDS }),
    typed !== "" || name === "queue",
  );
  return runs
    .filter((run) => run.kind === (kind ?? run.kind) && run.id.startsWith(typed))
    .slice(0, MOST_RUNS)
    .map(({ id, status, title }) => ({ word: id, meaning: `${status}: ${title}` }));
}
