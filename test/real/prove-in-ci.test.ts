import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { ROOT, scratch, write } from "../support/scratch.ts";

const FEE = "export const fee = (sum) => sum + 1;\n";
const HEAD =
  'import assert from "node:assert";\nimport { test } from "node:test";\nimport * as it from "./fee, 1%25.js";\n';
const OLD_TEST = 'test("adds one", () => assert.equal(it.fee(1), 2));\n';
const NEW_TEST = 'test("doubles", () => assert.equal(it.twice(3), 6));\n';

/**
 * A remote whose branch `topic` is 60 commits long, deletes a test and leaves a gap. Main has gained a test since, and
 * `refs/pull/1/merge` joins the two.
 */
function project() {
  const files = {
    "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }',
    "fee, 1%.js": FEE,
    "fee.test.js": HEAD + OLD_TEST,
    ".drover/config.yaml": "providers: { theirs: { command: [their-agent] } }\n",
  };
  const s = scratch({ files, config: null });
  const fork = s.git("rev-parse", "HEAD");
  s.git("checkout", "--quiet", "-b", "topic");
  for (let n = 0; n < 59; n++) s.git("commit", "--quiet", "--allow-empty", "-m", "A step");
  const twice = "export function twice(sum) {\n  if (sum < 0) return 0;\n  return sum * 2;\n}\n";
  const head = s.commit({ "fee, 1%.js": FEE + twice, "fee.test.js": HEAD + NEW_TEST });
  s.git("checkout", "--quiet", "main");
  const main = s.commit({ "later.test.js": HEAD + OLD_TEST.replace("adds one", "later") });
  s.git("checkout", "--quiet", "--detach");
  s.git("merge", "--quiet", "--no-ff", "-m", "Merge", "topic");
  s.git("update-ref", "refs/pull/1/merge", "HEAD");
  s.git("checkout", "--quiet", "main");
  /** As both services do it: one commit, with no branch. */
  function checkOut(ref) {
    const dir = join(s.dir, `job-${ref.replaceAll("/", "-")}`);
    s.gitIn(s.dir, "init", "--quiet", dir);
    s.gitIn(dir, "remote", "add", "origin", pathToFileURL(s.repo).href);
    s.gitIn(dir, "fetch", "--quiet", "--depth=1", "origin", `+${ref}:refs/remotes/job`);
    s.gitIn(dir, "checkout", "--quiet", "--detach", "refs/remotes/job");
    return dir;
  }
  return { s, checkOut, fork, head, main };
}

test("the action proves a pull request from a shallow checkout, with a summary, annotations and SARIF", () => {
  const { s, checkOut, fork, head } = project();
  const file = (name) => join(s.dir, name);
  const pull_request = { base: { ref: "main", sha: fork }, head: { ref: "topic", sha: head } };
  write(
    file("event.json"),
    JSON.stringify({ pull_request, repository: { default_branch: "main" } }),
  );
  const { run } = parse(readFileSync(join(ROOT, "action.yml"), "utf8")).runs.steps.at(-1);
  const act = (cwd, inputs) => {
    const env = {
      ...{ ...s.env, GITHUB_ACTIONS: "true", GITHUB_ACTION_PATH: ROOT, RUNNER_TEMP: s.dir },
      ...{
        GITHUB_EVENT_PATH: file("event.json"),
        GITHUB_STEP_SUMMARY: file("summary"),
        GITHUB_OUTPUT: file("output"),
      },
    };
    return spawnSync("bash", ["-eo", "pipefail", "-c", run], {
      cwd,
      env: { ...env, ...inputs },
      encoding: "utf8",
    });
  };

  const { status, stderr } = act(checkOut("refs/pull/1/merge"), {
    SARIF: file("out/a b.sarif"),
    ALLOW_HELD: "true",
    CHECK: "node --test",
  });
  expect([status, readFileSync(file("output"), "utf8")], stderr).toEqual([0, "verdict=held\n"]);
  expect(stderr.match(/^::.*/gm)).toEqual([
    expect.stringMatching(/^::error title=Drover%3A test \w+,file=fee\.test\.js.*::.*adds one/),
    "::warning title=Drover%3A test gap,file=fee%2C 1%25.js,line=3::`<` can become `<=` and no test fails.",
  ]);
  expect(readFileSync(file("summary"), "utf8")).toMatch(
    /^## Drover: held\n.*adds one.*Partly tested.*fee, 1%\.js:3/s,
  );
  const { results } = JSON.parse(readFileSync(file("out/a b.sarif"), "utf8")).runs[0];
  expect(results.at(-1)).toMatchObject({
    ruleId: "test_gap",
    locations: [
      {
        physicalLocation: {
          artifactLocation: { uri: "fee%2C%201%25.js" },
          region: { startLine: 3 },
        },
      },
    ],
  });

  // `pull_request_target` checks out the base, whose proof would say nothing of the pull request.
  const wrong = act(checkOut("refs/heads/main"), { ALLOW_HELD: "true" });
  expect([wrong.status, wrong.stderr]).toEqual([
    2,
    expect.stringContaining("does not hold the pull request's commit"),
  ]);
});

test("on GitLab it finds a merge request's base, and a shallow clone elsewhere is refused", async () => {
  const { s, checkOut, fork } = project();
  const cwd = checkOut("refs/heads/topic");
  const prove = (env, ...flags) =>
    s.start(["prove", "--json", ...flags], {
      cwd,
      env: { DROVER_PROOF_STRENGTH_BUDGET: "0s", ...env },
    }).done;
  const env = {
    GITLAB_CI: "true",
    CI_MERGE_REQUEST_DIFF_BASE_SHA: fork,
    CI_MERGE_REQUEST_TARGET_BRANCH_SHA: "",
  };
  expect((await prove(env, "--summary", s.dir)).json.error.message).toContain("cannot be written");

  const { code, json, stderr } = await prove(env, "--code-quality", "quality.json");
  expect(stderr).not.toContain("uncommitted");
  expect([code, json.base, json.findings.map(({ file }) => file)]).toEqual([
    3,
    fork,
    ["fee.test.js"],
  ]);
  expect(JSON.parse(readFileSync(join(cwd, "quality.json"), "utf8"))).toEqual([
    {
      ...{
        check_name: json.findings[0].code,
        description: json.findings[0].message,
        severity: "major",
      },
      fingerprint: expect.stringMatching(/^\w{32,}$/),
      location: { path: "fee.test.js", lines: { begin: expect.any(Number) } },
    },
  ]);

  s.gitIn(cwd, "fetch", "--quiet", "--depth=1", "origin", "topic");
  await s.start(["trust"], { cwd }).done;
  expect((await prove({})).json.reason.message).toContain("git fetch --unshallow");
});
