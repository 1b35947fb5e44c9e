import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { packageFile } from "../src/adapters/files/package-file.ts";
import type { ProofFacts } from "../src/steps/proof.ts";
import type { Grade } from "../src/steps/strength.ts";
import { type Files, featuresOf } from "./features.ts";
import { DROVER, ratio, Sandpit, table, timedMs } from "./measure.ts";

// How changes to real projects are graded, and what a proof costs beside a slow suite.

const CACHE = packageFile(".cache", "strength");
const FEATURES = 3;

/** By name: its file in Debian's pool, and its check. */
const PROJECTS: Readonly<Record<string, readonly [string, string]>> = {
  "d3-array": [
    "n/node-d3-array/node-d3-array_3.2.0+~cs5.0.6.orig.tar.gz",
    "mocha 'test/**/*-test.js'",
  ],
  "mime-types": ["n/node-mime-types/node-mime-types_2.1.35.orig.tar.gz", "mocha test/test.js"],
  toolz: ["t/toolz/toolz_0.12.0.orig.tar.gz", "python3 -m pytest toolz -k 'not wrapped_property'"],
  inflection: ["i/inflection/inflection_0.3.1.orig.tar.gz", "python3 -m pytest"],
  uuid: [
    "g/golang-github-google-uuid/golang-github-google-uuid_1.3.0.orig.tar.gz",
    "go test ./...",
  ],
  xstrings: [
    "g/golang-github-huandu-xstrings/golang-github-huandu-xstrings_1.3.3.orig.tar.gz",
    "go test ./...",
  ],
  strsim: ["r/rust-strsim/librust-strsim-dev_0.10.0-1_amd64.deb", "cargo test --offline"],
  shlex: ["r/rust-shlex/librust-shlex-dev_1.1.0-1_amd64.deb", "cargo test --offline"],
};

const PACKAGES = ["mocha@11", "internmap@2", "d3-dsv@3", "d3-random@3", "jsdom@20", "mime-db@1.52"];

const VARIANTS = ["with its tests", "without them", "without their assertions"] as const;

type Variant = (typeof VARIANTS)[number];

export async function strength(): Promise<void> {
  mkdirSync(CACHE, { recursive: true });
  if (!existsSync(join(CACHE, "node_modules")))
    execFileSync("npm", ["install", "--prefix", CACHE, "--no-audit", "--no-fund", ...PACKAGES]);
  const grades: { variant: Variant; grade: Grade }[] = [];
  for (const [name, [file, check]] of Object.entries(PROJECTS)) {
    if (!name.match(process.env.PROJECT ?? "")) continue;
    const pit = unpacked(file);
    const paths = pit
      .sh("git ls-files -z")
      .split("\0")
      .filter((it) => /\.(js|py|go|rs)$/.test(it));
    const whole = Object.fromEntries(
      paths.map((it) => [it, readFileSync(join(pit.repo, it), "utf8")]),
    );
    let tried = 0;
    for (const feature of await featuresOf(whole)) {
      if (tried === FEATURES) break;
      const base = commit(pit, feature.base);
      // What is left may not stand, as when an import is no longer used.
      if (!passes(pit, check)) continue;
      tried++;
      const changes = [whole, feature.withoutTests, feature.withoutAssertions];
      for (const [index, variant] of VARIANTS.entries()) {
        const files = changes[index];
        if (!files) continue;
        pit.sh(`git checkout -q --detach ${base}`);
        commit(pit, files);
        const { verdict, strength: it } = prove(pit, base, check);
        grades.push({ variant, grade: it.grade });
        console.log(
          `${name} ${feature.name} ${variant}: ${verdict}, ${it.grade} (${it.caught} caught, ${it.missed} missed, ${it.untried} untried) ${it.reason ?? ""}`,
        );
        if (index === 0)
          for (const gap of it.gaps) console.log(`    ${gap.file}:${gap.line}: ${gap.message}`);
      }
    }
  }
  const all: Grade[] = ["tested", "partly_tested", "untested", "unmeasured", "no_code"];
  const countOf = (variant: Variant, grade: Grade): number =>
    grades.filter((it) => it.variant === variant && it.grade === grade).length;
  console.log();
  table(
    ["A feature", ...all],
    VARIANTS.map((it) => [it, ...all.map((grade) => countOf(it, grade))]),
  );
}

/** A change of 20 lines to one of 16 modules, each with a test that takes two seconds. */
export function proofCost(): void {
  const lines = (length: number, line: (n: number) => string): string =>
    Array.from({ length }, (_, n) => `${line(n)}\n`).join("");
  const head = 'import assert from "node:assert";\nimport { test } from "node:test";\n';
  const modules = Array.from({ length: 16 }, (_, n) => [
    [`src/m${n}.js`, `export const times${n} = (a) => a * ${n};\n`],
    [
      `test/m${n}.test.js`,
      `${head}import * as m from "../src/m${n}.js";\ntest("times ${n}", async () => {\n  await new Promise((done) => setTimeout(done, 2000));\n  assert.equal(m.times${n}(2), ${2 * n});\n});\n`,
    ],
  ]);
  const files: Files = {
    "package.json": '{"type": "module"}',
    ...Object.fromEntries(modules.flat()),
  };
  const pit = new Sandpit(files);
  const base = pit.sh("git rev-parse HEAD").trim();
  const bands = lines(6, (n) => `  if (weight <= ${10 ** n}) {\n    return ${n + 1};\n  }`);
  const cases = lines(7, (n) => `  assert.equal(m.band(${10 ** n}), ${n < 6 ? n + 1 : 0});`);
  commit(pit, {
    "src/m3.js": `${files["src/m3.js"]}export function band(weight) {\n${bands}  return 0;\n}\n`,
    "test/m3.test.js": `${files["test/m3.test.js"]}test("bands", () => {\n${cases}});\n`,
  });
  const check = "node --test --test-concurrency=1";
  const suiteMs = timedMs(() => pit.sh(check));
  const rows = ["first", "with the base remembered"].map((when) => {
    let grade = "";
    const ms = timedMs(() => {
      const it = prove(pit, base, check).strength;
      grade = `${it.grade}, ${it.caught} caught, ${it.untried} untried`;
    });
    return [when, suiteMs, ms, ratio(ms, suiteMs), grade];
  });
  table(["Proof", "Suite (ms)", "Proof (ms)", "Times the suite", "Strength"], rows);
}

/** From the Debian mirror that this machine uses. */
function unpacked(file: string): Sandpit {
  const saved = join(CACHE, file.replace(/.*\//, ""));
  if (!existsSync(saved)) {
    const mirrors = execFileSync("apt-get", [
      "indextargets",
      "--format",
      "$(REPO_URI)",
      "Origin: Debian",
      "Label: Debian",
    ]);
    const url = `${String(mirrors).split("\n")[0]}pool/main/${file}`;
    execFileSync("/usr/lib/apt/apt-helper", ["download-file", url, saved], { stdio: "pipe" });
  }
  const pit = new Sandpit({ ".gitignore": "target/\nCargo.lock\n__pycache__/\n" }, CACHE);
  Object.assign(pit.env, {
    PATH: [join(CACHE, "node_modules/.bin"), packageFile(".cache/runners/bin"), pit.env.PATH].join(
      ":",
    ),
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"),
    GOCACHE: join(pit.dir, ".cache", "go-build"),
    ARCHIVE: saved,
  });
  pit.sh(
    file.endsWith(".deb")
      ? 'dpkg-deb --fsys-tarfile "$ARCHIVE" | tar -x --strip-components=6 ./usr/share/cargo/registry'
      : 'tar -xf "$ARCHIVE" --strip-components=1',
  );
  commit(pit, {});
  return pit;
}

function commit(pit: Sandpit, files: Files): string {
  for (const [path, text] of Object.entries(files)) pit.write(join("repo", path), text);
  return pit.sh("git add . && git commit -q --allow-empty -m More && git rev-parse HEAD").trim();
}

function passes(pit: Sandpit, check: string): boolean {
  return pit.sh(`if ${check} >/dev/null 2>&1; then echo yes; fi`) !== "";
}

function prove(pit: Sandpit, base: string, check: string): ProofFacts {
  Object.assign(pit.env, { NODE: process.execPath, DROVER, CHECK: check });
  const args = `prove HEAD --base ${base} --check "$CHECK" --setup none --json`;
  return JSON.parse(pit.sh(`"$NODE" "$DROVER" ${args} || true`)) as ProofFacts;
}
