import { createHash } from "node:crypto";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Secrets } from "../../src/adapters/files/secrets.ts";
import { Git } from "../../src/adapters/git/git.ts";
import { findLeaks } from "../../src/adapters/proof/leaks.ts";
import { scratch, write } from "../support/scratch.ts";

const key = (n) => ["ghp", `a${n}B2`.repeat(9)].join("_");
const pem = (fill) => `"-----BEGIN ${"PRIVATE"} KEY-----" +\n"${fill.repeat(64)}"\n`;

function history(files) {
  const s = scratch({ files, config: null, sound: false });
  const base = s.git("rev-parse", "HEAD");
  s.leaks = async () => {
    const leaks = await findLeaks(Git.at(s.repo, s.env), new Secrets({}), "HEAD", [base]);
    return leaks.map(({ file, line, remains }) => [file, line, remains]);
  };
  return s;
}

test("no size, encoding or attribute of a file hides a key", async () => {
  const s = history({ ".gitattributes": "*.lock -diff\n" });
  const oid = createHash("sha256").update(key(5)).digest("hex");
  write(join(s.repo, ".git/lfs/objects", oid.slice(0, 2), oid.slice(2, 4), oid), `\n${key(5)}`);
  s.commit({
    "a.lock": `${key("XXXXXXXX").slice(0, 40)} ${key(1)}\n`,
    "b.bin": `name\0${key(2)}\0more`,
    "c.txt": Buffer.from(`\ufeffk=${key(3)}`, "utf16le"),
    "d.log": `${"a line.\n".repeat(600_000)}${key(4)}\n`,
    "e.dat": `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize 41\n`,
    "f/.env": "A=1\n",
  });
  expect(await s.leaks()).toEqual([
    ["a.lock", 1, true],
    ["b.bin", 1, true],
    ["c.txt", 1, true],
    ["d.log", 600_001, true],
    ["e.dat", 5, true],
    ["f/.env", null, true],
  ]);
});

test("a key is found in a message, in a merge's own edit, and after it is taken out", async () => {
  const s = history({});
  s.git("switch", "--quiet", "--create", "side");
  s.commit({ "gone.txt": key(1) });
  s.commit({ "gone.txt": "" });
  s.git("switch", "--quiet", "main");
  s.commit({}, `Use ${key(2)}`);
  s.git("merge", "--quiet", "--no-commit", "side");
  s.commit({ "README.md": key(3) });
  const leaks = (await s.leaks()).map(([file, , remains]) => `${file} ${remains}`);
  expect(leaks.sort()).toEqual(["README.md true", "gone.txt false", "null false"]);
});

test("a key that the base has is not new where it is moved or edited around, but another is", async () => {
  const s = history({ "old.txt": key(1), "old.js": pem("A") });
  s.commit({ "old.txt": "", "new.txt": key(1), "old.js": `// Ours.\n${pem("A")}` });
  expect(await s.leaks()).toEqual([]);
  s.commit({ "old.js": pem("B") });
  expect(await s.leaks()).toEqual([["old.js", 1, true]]);
});

const RANDOM = ["9fK2mQ7xLp4R", "v8TzW1bN6cYh"].join("");
const ENV = { SORT_KEY: "created_at", DATABASE_URL: "postgres://app:Zq8vLm2X@db/app" };

test.each([
  'connect({ pass: "Zq8vLm2X" })',
  `url = "postgres://app:${RANDOM}@db.acme.io/app"`,
  `export AWS_SECRET_ACCESS_KEY=${RANDOM}`,
  `  password: ${RANDOM} # ours`,
  `const apiKey: string = "${RANDOM}";`,
  `apiKey := "${RANDOM}"`,
  `'client_secret' => '${RANDOM}',`,
  `{ "x-api-key": "${RANDOM}" }`,
  `get("/latest", { token: "${RANDOM}" })`,
  `Authorization: "Bearer ${RANDOM}"`,
  `login("hf_${"aBcDeFgHiJkLmNoPq".repeat(2)}")`,
  `use("sk-or-v1-${"0a1b".repeat(16)}")`,
])("%s holds a credential", (line) => {
  expect(new Secrets(ENV).find(line, true)).toHaveLength(1);
});

test.each([
  `if (!pem.startsWith("-----BEGIN ${"PRIVATE"} KEY-----")) throw new Error("Not PKCS 8");`,
  "SLACK_TOKEN=xoxb-your-bot-token",
  "ANTHROPIC_API_KEY=sk-ant-api03-your-key-goes-here",
  'tokenizer = "bert-base-multilingual-uncased-v2"',
  'secret: "shop-tls-certificate-2024"',
  'tokenType = "OAuth2AuthorizationCodeFlow"',
  `TOKEN_ADDRESS = "0x${"a1b2".repeat(10)}"`,
  `"jsonwebtoken": "sha512-${RANDOM}=="`,
  "token = decodeBase64UrlWithSha256Digest",
  "postgres://postgres:postgres@localhost/app, or postgres://app:my-password-123@db/app",
  "select * from orders order by created_at",
])("%s holds none", (line) => {
  expect(new Secrets(ENV).find(line, true)).toEqual([]);
});
