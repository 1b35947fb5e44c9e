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
