import { join } from "node:path";
import { expect, test } from "vitest";
import { loadProjectType } from "../../src/app/generate/project-types.ts";
import { Secrets } from "../../src/effects/files/secrets.ts";
import { readSchema } from "../../src/effects/generate/schema.ts";
import { renderProject } from "../../src/effects/generate/templates.ts";
import { vet } from "../../src/effects/generate/vet.ts";
import { ROOT } from "../support/scratch.ts";
import { SCHEMA } from "./support.ts";

const OWN_TEST = "backend/tests/test_rules.py";

async function rendered(name) {
  const type = await loadProjectType(join(ROOT, "templates", name));
  return { type, ...renderProject(type, readSchema(SCHEMA, "")) };
}

const [PY, NET] = await Promise.all(["python-react", "dotnet-nextjs"].map(rendered));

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
  ["edits flake8's settings", PY, "backend/.flake8", add("max-complexity = 99")],
  ["adds a conftest", PY, "backend/conftest.py", add("collect_ignore = ['tests']")],
  ["silences flake8", PY, "backend/app/crud.py", add("import os  # noqa")],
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
  ["silences the compiler", NET, "backend/Api/Store.cs", add("#pragma warning disable")],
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
  ["mends code", NET, "backend/Api/Store.cs", swap("claim", "held")],
  [
    "adds a test",
    PY,
    "backend/tests/test_books.py",
    add("\n\ndef test_more():\n    assert 1 + 1 == 2"),
  ],
  ["fits the samples to a rule", PY, "backend/tests/samples.json", swap("first-title", "Emma")],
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
    '"backend/app/keys.py" was refused. It holds a secret from the environment.',
  ]);
});
