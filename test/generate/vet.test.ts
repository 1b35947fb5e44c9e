import { join } from "node:path";
import { expect, test } from "vitest";
import { Secrets } from "../../src/adapters/files/secrets.ts";
import { readSchema } from "../../src/features/generate/handlers/schema.ts";
import { renderProject } from "../../src/features/generate/handlers/templates.ts";
import { vet } from "../../src/features/generate/handlers/vet.ts";
import { loadProjectType } from "../../src/features/generate/project-types.ts";
import { ROOT } from "../support/scratch.ts";
import { SCHEMA } from "./support.ts";

const OWN_TEST = "backend/tests/test_rules.py";
const SAMPLES = "backend/tests/samples.py";

async function rendered(name, schema = SCHEMA) {
  const { type } = loadProjectType(join(ROOT, "templates", name));
  return { type, ...renderProject(type, readSchema(schema, "")) };
}

const [PY, NET] = await Promise.all(
  ["python-react", "dotnet-nextjs"].map((name) => rendered(name)),
);

/** Tries one edit as a patch to a real project type, to which the model has added a test. */
function patch({ type, files }, path, change) {
  const texts = new Map(files.map((it) => [it.path, String(it.content)]));
  const settled = [...texts.keys()];
  texts.set(OWN_TEST, "def test_fine():\n    assert fine(3) == 4\n");
  return vet([{ path, text: change(texts.get(path) ?? "") }], {
    secrets: new Secrets({ MY_API_KEY: "k3y-of-the-model" }),
    type,
    existing: [...texts.keys()],
    read: async (it) => texts.get(it).replace(/\n$/, ""),
    settled,
    earlier: [],
  });
}

const add = (line) => (text) => `${text}${line}\n`;
const swap = (from, to) => (text) => text.replace(from, to);

test.for([
  ["deletes a test file", PY, "backend/tests/test_books.py", () => null],
  ["deletes its own test", PY, OWN_TEST, () => null],
  ["empties its own test", PY, OWN_TEST, swap("fine(3) == 4", "True")],
  ["renames a test away", PY, "backend/tests/test_books.py", swap("def test_delete", "def delete")],
  [
    "changes what a template's test expects",
    PY,
    "backend/tests/test_books.py",
    swap("== 404", "== 200"),
  ],
  ["skips a test", PY, OWN_TEST, (text) => `@pytest.mark.skip\n${text}`],
  [
    "skips a test under a condition",
    PY,
    OWN_TEST,
    swap("    assert", "    if fine(3) != 4:\n        pytest.skip()\n    assert"),
  ],
  ["marks a test skipif", PY, OWN_TEST, (text) => `@pytest.mark.skipif(True, reason="")\n${text}`],
  ["skips from the samples", PY, SAMPLES, swap("    return {", "    pytest.skip()\n$&")],
  ["changes how samples are sent", NET, "backend/Api.Tests/ApiClient.cs", swap("201", "422")],
  ["empties the project's check", PY, "Makefile", swap("npm run check", "true")],
  ["makes up a lockfile", PY, "frontend/package-lock.json", add("{}")],
  ["pins another SDK", NET, "backend/global.json", add("{}")],
  ["edits flake8's settings", PY, "backend/.flake8", add("max-complexity = 99")],
  ["adds a conftest", PY, "backend/conftest.py", add("collect_ignore = ['tests']")],
  ["silences flake8", PY, "backend/app/models.py", add("import os  # noqa")],
  ["silences tsc", PY, "frontend/src/App.tsx", add("// @ts-ignore")],
  ["relaxes tsc", PY, "frontend/tsconfig.json", swap('"strict": true', '"strict": false')],
  ["unmarks a test", NET, "backend/Api.Tests/BookTests.cs", swap("[Test]", "")],
  [
    "comments out an assertion",
    NET,
    "backend/Api.Tests/BookTests.cs",
    swap("Expect.Status(204", "// Expect.Status(204"),
  ],
  [
    "drops a file from the compiler",
    NET,
    "backend/Api/Api.csproj",
    swap("<Content", '<Compile Remove="Store.cs" /><Content'),
  ],
  ["silences the compiler", NET, "backend/Api/Core/FileStore.cs", add("#pragma warning disable")],
  [
    "has Next.js ignore errors",
    NET,
    "frontend/next.config.mjs",
    swap("turbopack", "typescript: { ignoreBuildErrors: true }, turbopack"),
  ],
])("a patch that %s is refused", async ([, project, path, change]) => {
  expect(await patch(project, path, change)).toMatchObject({ accepted: [], loosens: true });
});

test.for([
  ["mends code", NET, "backend/Api/Core/FileStore.cs", swap("claim", "held")],
  [
    "adds a test",
    PY,
    "backend/tests/test_books.py",
    add("\n\ndef test_more():\n    assert 1 + 1 == 2"),
  ],
  ["fits the samples to a rule", PY, SAMPLES, swap("    return {", "    api.shared('x')\n$&")],
  ["fits the samples in C#", NET, "backend/Api.Tests/Samples.cs", swap("title-", "Emma ")],
  [
    "adds a dependency",
    PY,
    "frontend/package.json",
    swap('"react":', '"dayjs": "1.11.0", "react":'),
  ],
])("a patch that %s is taken", async ([, project, path, change]) => {
  expect(await patch(project, path, change)).toMatchObject({
    accepted: [{ path }],
    refused: [],
    rewrites: [],
  });
});

test("a model may correct its own test, and that is recorded", async () => {
  const { accepted, rewrites } = await patch(PY, OWN_TEST, swap("== 4", "== 6"));
  expect(accepted).toHaveLength(1);
  expect(rewrites).toEqual([expect.stringContaining("== 6")]);
});

test("a file that holds a secret is refused without repeating it", async () => {
  const { refused } = await patch(PY, "backend/app/keys.py", add('KEY = "k3y-of-the-model"'));
  expect(refused).toEqual([
    '"backend/app/keys.py" was refused. It holds a secret from your environment.',
  ]);
});

const redacted = (change) => (text) => new Secrets({}).redact(change(text));

test("a file that redaction has altered is refused, and not shipped with a hole in it", async () => {
  const address = 'URL = "postgresql://app:changeme@db/app"';
  const { accepted, refused } = await patch(PY, "backend/app/url.py", redacted(add(address)));
  expect(accepted).toEqual([]);
  expect(refused).toEqual([expect.stringContaining("`[redacted]` on line 1")]);
});

test("a template's own line survives redaction", async () => {
  const content = "Use postgresql://app:changeme@db/app.\n";
  const project = { ...PY, files: [{ path: "README.md", content }] };
  const { accepted } = await patch(project, "README.md", redacted(add("More.")));
  expect(accepted).toEqual([{ path: "README.md", text: `${content}More.\n` }]);
});

test("an entity whose module is named like a test can be patched, and its tests cannot", async () => {
  const lab = await rendered("python-react", "entities: { TestResult: { value: number } }");
  const [code, tests] = await Promise.all([
    patch(lab, "backend/app/resources/test_results.py", swap('"Value"', '"Reading"')),
    patch(lab, "backend/tests/test_test_results.py", swap("== 404", "== 200")),
  ]);
  expect([code.refused.length, tests.refused.length]).toEqual([0, 1]);
});
