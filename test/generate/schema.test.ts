import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readSchema } from "../../src/features/generate/handlers/schema.ts";
import { renderProject } from "../../src/features/generate/handlers/templates.ts";
import { readManifest } from "../../src/features/generate/manifest.ts";
import { loadProjectType } from "../../src/features/generate/project-types.ts";
import { ROOT } from "../support/scratch.ts";

const read = (text) => readSchema(text, "s.yaml");
const withoutLines = (schema) =>
  JSON.parse(JSON.stringify(schema, (key, value) => (key === "line" ? undefined : value)));

test("the short form, the long form and JSON say the same", () => {
  const short = read(
    "entities:\n  Person:\n    name: string\n  Loan:\n    person: Person\n    due: date?\n",
  );
  const fields = [
    { name: "id", type: "int" },
    { name: "personId", type: "reference", to: "person" },
    { name: "due", type: "Date", required: false, max: null },
  ];
  const long = {
    entities: [
      { name: "person", fields: [{ name: "name", type: "string" }] },
      { name: "loan", fields },
    ],
  };
  expect(
    withoutLines(read(`\uFEFF${JSON.stringify(long, null, "\t")}`.replaceAll("\n", "\r\n"))),
  ).toEqual(withoutLines(short));
  expect(short.entities.map(({ plural }) => plural.kebab)).toEqual(["people", "loans"]);
  expect(short.entities[1].fields).toMatchObject([
    { snake: "person_id", target: "person", required: true },
    { type: "date", required: false },
  ]);
});

test.for([
  ["Book: { author: Autor }", 'Book.author: "Autor" is neither a type nor an entity'],
  ["Book: { tags: 'Book[]' }", '"Book[]" is neither'],
  ["Book: { a: int }, BOOK: { a: int }", '"Book" and "BOOK" would have the same name'],
  ["Book: { a: int }, Book: { a: int }", '"Book" and "Book"'],
  ["Person: { a: int }, People: { a: int }", '"Person" and "People"'],
  ["Café: { a: int }, Cafe: { a: int }", '"Café" and "Cafe"'],
  ["Book: { due_on: date, dueOn: date }", '"due_on" and "dueOn"'],
  ["図書: { a: int }", '"図書" cannot be spelt in Latin letters'],
  ["2fa: { a: int }", '"2fa" must start with a letter'],
  ["Book: { 'a\"b': int }", "must start with a letter"],
  ["Book: {}", "Book needs a field"],
  ["Book: { id: string, a: int }", "Book.id: every record gets a whole number"],
  ["Hen: { egg: Egg }, Egg: { hen: Hen }, Farm: { hen: Hen }", "circle: Hen.egg, Egg.hen."],
  ["Book: { a: { type: int, min: 5, max: 1 } }", "min is greater than max"],
  ["Book: { a: { type: int, max: 1.5 } }", "max must be a whole number"],
  ["Book: { a: { type: int, requird: no } }", 'unknown key "requird"'],
  ["Book: { a: { type: int, unique: maybe } }", "unique must be true or false"],
  ["Book: { a: [] }", "list its choices"],
  ["Book: [", "not valid YAML or JSON"],
])("%s is refused by name", ([entities, problem]) => {
  const { problems } = read(`name: x\nentities: { ${entities} }`);
  expect(problems[0]).toContain(problem);
  expect(problems[0]).toMatch(/^s\.yaml:2: /);
});

test("a schema that refers to itself without end is refused", () => {
  expect(read("entities: &a\n  A: *a\n  B: *a\n  C: *a\n").problems.length).toBeGreaterThan(0);
});

test.for([
  [
    "python-react",
    "backend/app/resources/classes.py",
    'from_: Mapped[dt.date] = mapped_column("from", sa.Date)',
  ],
  ["dotnet-nextjs", "backend/Api/Resources/ClassResource.cs", "public required bool ToString_ {"],
])("%s renders keywords and users' text safely", async ([name, path, line]) => {
  const { type } = loadProjectType(join(ROOT, "templates", name));
  const { files, leftOut } = renderProject(
    type,
    read(readFileSync(join(import.meta.dirname, "awkward.yaml"), "utf8")),
  );
  const texts = Object.fromEntries(files.map((it) => [it.path, String(it.content)]));
  expect(leftOut).toEqual([]);
  expect(texts[path]).toContain(line);
  expect(texts["frontend/src/ui/resources.ts"]).toContain(
    String.raw`TITLE = "Zoë's \"Café\" <1>";`,
  );
  expect(texts["README.md"]).toContain("Tries {{everything}} at once.");
  expect(Object.keys(texts).filter((it) => /^\s/.test(texts[it]))).toEqual([]);
});

test("a project type's mistakes are all reported, by line", () => {
  const text = "build:\n  - name: a\n    run: b\n    dir: ../up\nprotect: []\n";
  expect(() => readManifest("t.yaml", text)).toThrow(
    /t\.yaml:4: build\.0\.dir: must be a path inside.*\nt\.yaml:5: protect/,
  );
});
