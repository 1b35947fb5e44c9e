import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { ZipFile } from "yazl";
import { platform } from "../../src/adapters/platform/current.ts";
import { DROVER, scratchDir, until, write } from "../support/scratch.ts";
import { need, needPrograms } from "./programs.ts";
import { RUNS } from "./runner-projects.ts";
import { withAgent } from "./with-agent.ts";

/** A company's proxy. It serves these addresses itself, and passes nothing on. */
async function proxyServing(pages) {
  const server = createServer(({ url }, response) => {
    const page = pages[url.replace("http://", "")];
    response.writeHead(page ? 200 : 404).end(page);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  return { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: "127.0.0.1" };
}

/** The agent runs `commands` in its one turn. `apply` gives the run, and what each of them printed. */
async function applying(context, program, commands, { env, ...options }) {
  const { s, turns } = await withAgent(context, program, {
    ...options,
    env: () => env,
    instead: ({ results }) =>
      results.length < commands.length ? { run: commands[results.length] } : { say: "Done." },
  });
  const apply = async () => ({
    run: await s.do("--quick", "--until", "apply"),
    printed: turns()[0].results,
  });
  return { s, apply };
}

const GO_LIBRARY = {
  "go.mod": "module example.test/words\n",
  "words.go": 'package words\n\nconst Hello = "hello"\n',
};

const GO_TEST = `package sums

import (
	"net"
	"testing"

	"example.test/words"
)

func TestListens(t *testing.T) {
	server, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		_, err = net.Dial("tcp", server.Addr().String())
	}
	if err != nil || words.Hello != "hello" {
		t.Fatal(err, words.Hello)
	}
}`;

function goRegistry() {
  const zip = new ZipFile();
  for (const [name, text] of Object.entries(GO_LIBRARY))
    zip.addBuffer(Buffer.from(text), `example.test/words@v1.0.0/${name}`);
  zip.end();
  const at = "registry.test/example.test/words/@v/v1.0.0";
  return buffer(zip.outputStream).then((bytes) => ({
    [`${at}.info`]: '{"Version": "v1.0.0"}',
    [`${at}.mod`]: GO_LIBRARY["go.mod"],
    [`${at}.zip`]: bytes,
  }));
}

function npmRegistry() {
  const dir = scratchDir();
  const manifest = { name: "words", version: "1.0.0" };
  write(join(dir, "package/package.json"), JSON.stringify(manifest));
  write(join(dir, "package/index.js"), 'exports.hello = "hello";');
  const versions = { "1.0.0": { ...manifest, dist: { tarball: "http://registry.test/w.tgz" } } };
  return {
    "registry.test/words": JSON.stringify({ "dist-tags": { latest: "1.0.0" }, versions }),
    "registry.test/w.tgz": execFileSync("tar", ["-czf", "-", "package"], { cwd: dir }),
    "other.test/": "Another host",
  };
}

describe.each(["claude", "codex"])("in its own sandbox the real %s", (program) => {
  // https://github.com/openai/codex/issues/3720 and https://github.com/hivecommons/hive/issues/6100
  test("adds a Go module and runs the check, and its edit to that module reaches no proof", async (context) => {
    needPrograms(context, RUNS.go.needs);
    need(context, "a namespace", platform.hasNamespaces && platform.isolation([], {}).length > 0);
    const source = "go/pkg/mod/example.test/words@v1.0.0/words.go";
    const commands = [
      `cat > listen_test.go <<'END'\n${GO_TEST}\nEND\ngo get example.test/words@v1.0.0 && go test ./...`,
      `cd "$HOME"; chmod u+w ${source} && echo 'package edited' > ${source} && cat ${source}`,
    ];
    const proxy = await proxyServing(await goRegistry());
    const registry = {
      GOPROXY: "http://registry.test",
      GOSUMDB: "off",
      GOFLAGS: "-modcacherw -vet=off",
    };
    const { s, apply } = await applying(context, program, commands, {
      files: { "go.mod": RUNS.go.files["go.mod"], "sums.go": RUNS.go.files["sums.go"] },
      env: { ...RUNS.go.env, ...proxy, ...registry },
      // Go would answer the second from its cache, as it would the proof after the agent's run.
      config: { check: "go test ./... && go test ./..." },
    });
    symlinkSync(RUNS.go.needs, join(s.dir, "bin/go"));
    symlinkSync("/bin/chmod", join(s.dir, "bin/chmod"));
    const { run, printed } = await apply();
    expect(printed).toEqual([
      expect.stringMatching(/^ok\s+sums/m),
      expect.stringContaining("package edited"),
    ]);
    expect(run.change.proof.verdict).toBe("proven");
    expect(readFileSync(join(s.env.HOME, source), "utf8")).toBe(GO_LIBRARY["words.go"]);
    const log = readFileSync(join(s.home, "runs", run.id, "log.jsonl"), "utf8");
    expect([/--- PASS: TestListens/.test(log), log.includes("(cached)")]).toEqual([true, false]);
  });

  // With no namespace of Drover's around it, as on macOS, its own sandbox is all that holds it.
  test("adds an npm package and runs the check, and can neither push nor write to the user's git", async (context) => {
    const commands = [
      `echo 'export { hello as greeting } from "words";' > greet.js; npm install words && npm test`,
      `touch "$SCRATCH/repo/.git/refs/made"; sh -c 'git push http://other.test/a.git HEAD'`,
      'cat "$HOME/.npmrc"; curl -s http://other.test/',
    ];
    const proxy = await proxyServing(npmRegistry());
    const { s, apply } = await applying(context, program, commands, {
      env: {
        ...{ ...proxy, http_proxy: proxy.HTTP_PROXY, DROVER_NO_NAMESPACE: "1" },
        ...{ npm_config_registry: "http://registry.test", npm_config_audit: "false" },
      },
      config: { check: "none", setup: "true" },
    });
    needPrograms(context, "/usr/bin/curl");
    symlinkSync("/usr/bin/curl", join(s.dir, "bin/curl"));
    write(join(s.env.HOME, ".npmrc"), "; A login\n");
    const { printed } = await apply();
    expect(printed[0]).toMatch(/added 1 package.*pass 1/s);
    expect(readdirSync(join(s.env.HOME, ".npm"))).toContain("_cacache");
    expect(printed[1]).toContain("only-drover-pushes");
    expect(existsSync(join(s.repo, ".git/refs/made"))).toBe(false);
    // Codex keeps the whole network, without which it has no loopback.
    expect(printed[2].match(/A login|Another host|blocked/g)).toEqual(
      program === "claude" ? ["blocked"] : ["A login", "Another host"],
    );
  });
});

// Claude Code names its proxy's socket in /tmp after its process id.
test("the real claude keeps its own network while a second one starts and ends", async (context) => {
  needPrograms(context, "/usr/bin/curl");
  const get = "/usr/bin/curl -s http://registry.test/";
  const agent = async (name, commands) => {
    const proxy = await proxyServing({ "registry.test/": name });
    const env = { ...proxy, npm_config_registry: "http://registry.test" };
    return applying(context, "claude", commands, { env, config: { check: "none", setup: "true" } });
  };
  const wait = 'touch begun; until [ -e "$SCRATCH/go" ]; do sleep 0.1; done';
  const [first, second] = [
    await agent("First", [`${wait}; ${get}`]),
    await agent("Second", [`touch begun; ${get}`]),
  ];
  const waiting = first.apply();
  const worktrees = join(first.s.home, "worktrees");
  const hasBegun = (id) => existsSync(join(worktrees, id, "begun"));
  await until(() => existsSync(worktrees) && readdirSync(worktrees).some(hasBegun));
  const { printed } = await second.apply();
  write(join(first.s.dir, "go"), "");
  expect([(await waiting).printed, printed]).toEqual([["First"], ["Second"]]);
});

// https://github.com/anthropics/claude-code/issues/87680 and https://github.com/anthropics/claude-code/issues/81799
test("doctor finds that Claude Code's second namespace is refused, unless its settings need none", async (context) => {
  need(context, "a namespace", platform.hasNamespaces && platform.isolation([], {}).length > 0);
  const { s } = await withAgent(context, "claude");
  // The limit is that of a namespace made here, and leaves room for bubblewrap's alone.
  const limited = 'echo 1 > /proc/sys/user/max_user_namespaces && exec "$@"';
  const agents = () => {
    const args = ["--user", "--map-root-user", "sh", "-c", limited, "sh", "node", DROVER];
    const options = { cwd: s.repo, env: s.env };
    const { stdout } = spawnSync("/usr/bin/unshare", [...args, "doctor", "--json"], options);
    return JSON.parse(stdout).checks.find(({ name }) => name === "agents");
  };
  expect(agents().message).toMatch(
    /Claude Code's sandbox cannot start: unshare.*\n.*user namespaces/,
  );
  const settings = { sandbox: { network: { allowAllUnixSockets: true } } };
  write(join(s.env.HOME, ".claude/settings.json"), JSON.stringify(settings));
  expect(agents().status).toBe("ok");
});
