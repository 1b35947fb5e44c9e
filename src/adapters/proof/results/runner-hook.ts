import fs from "node:fs";
import { LINTERS } from "../strength/linters.ts";
import { reportMocha } from "./mocha-hook.ts";

// Every Node process of a check loads this. Vitest and Jest take a reporter only from their command
// line, which may lie behind any number of scripts, so it is added here as they start.

const dir = process.env.DROVER_REPORTS;
const [, script = "", ...args] = process.argv;
const runner =
  /(?:\/\.bin\/|\/node_modules\/(?:vitest|jest|jest-cli)\/(?:bin\/)?)(vitest|jest)(?:\.m?js)?$/.exec(
    script,
  )?.[1];

if (dir && runner) {
  // A runner that one of the tests starts is not the check's.
  delete process.env.DROVER_REPORTS;
  const file = `${dir}/${runner}-${process.pid}-${Date.now()}.json`;
  const has = (flag: RegExp): boolean => args.some((arg) => flag.test(arg));
  const end = args.includes("--") ? process.argv.indexOf("--") : process.argv.length;
  if (runner === "jest" && !has(/^--(json|outputFile)\b/)) {
    process.argv.splice(end, 0, "--json", `--outputFile=${file}`, "--testLocationInResults");
  } else if (runner === "vitest" && !has(/^--(outputFile(=|$|\.json)|reporter=json)/)) {
    const usual = has(/^--reporter\b/) ? [] : ["--reporter=default"];
    process.argv.splice(end, 0, ...usual, "--reporter=json", `--outputFile.json=${file}`);
  }
}

if (dir && /\/\.?bin\/_?mocha$|\/mocha\/(bin|lib\/cli)\//.test(script))
  reportMocha(`${dir}/mocha-${process.pid}-${Date.now()}.json`);

if (process.env.DROVER_TESTS_ONLY) {
  // A probe may be in a module of either kind, or behind a runner's stand-in for `require`.
  Object.assign(process, { droverFs: { appendFileSync: fs.appendFileSync } });
  const program = /\/node_modules\/(?:\.bin\/([\w-]+)$|([\w-]+)\/bin\/)/
    .exec(script)
    ?.slice(1)
    .join("");
  const onlyChecksTypes = /\/tsc$/.test(script) && args.includes("--noEmit");
  if (onlyChecksTypes || LINTERS.includes(program ?? "")) process.exit(0);
}
