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
  ["Book: { tags: [Tag] }", "Book.tags: there is no entity Tag"],
  ["Book: { tags: [Tga] }, Tag: { a: int }", "write `[Tag]`"],
  ["Book: { tags: [string] }", "a list holds records of an entity"],
  ["Book: { tags: 'string[]' }", "a list holds records of an entity"],
  ["Book: { a: int, has_many: [Book, Tag] }, Tag: { a: int }", "as in `lines: [OrderLine]`"],
  ["Cart: { lines: [CartLine] }, CartLine: { a: int }", "Add `cart: Cart` to CartLine"],
  ["User: { a: int, likes: [Post] }, Post: { author: User }", "`{ type: [Post], via: author }`"],
  ["User: { likes: [Post] }, Post: { fans: [User] }", "`{ type: [Post], via: fans }`"],
  ["User: { posts: { type: [Post], via: by } }, Post: { a: int }", 'Post has no field "by"'],
  ["User: { posts: [Post] }, Post: { user: User }", "User needs a field"],
  ["Book: { a: int, b: { type: [Book], max: 3 } }", "a list has no max"],
  ["Book: { title: text, year: int, unique: [title, yaer] }", 'Book has no field "yaer"'],
  ["Book: { a: int, b: int, primary_key: [a, b] }", "write `unique: [a, b]`"],
  ["Book: { price: 'decimal(10,2)' }", "`{ type: decimal, scale: 2 }`"],
  ["Book: { title: varchar(80) }", "`{ type: string, max: 80 }`"],
  ["Book: { state: 'enum(new, worn)' }", "write `[new, worn]`"],
  ["Book: { state: new | worn }", "write `[new, worn]`"],
  ["Book: { tags: list of tags }, Tag: { a: int }", "write `[Tag]`"],
  ["Book: { tags: List<Tag> }, Tag: { a: int }", "write `[Tag]`"],
  ["Book: { tag: belongs_to Tag }, Tag: { a: int }", "write `Tag`"],
  ["Book: { tags: Tag }, Tag: { a: int }", "write `[Tag]`"],
  ["Book: { has_many: Tag }, Tag: { a: int }", "as in `lines: [OrderLine]`"],
  ["Book: { has_and_belongs_to_many: [Tag] }, Tag: { a: int }", "as in `lines: [OrderLine]`"],
  ["Book: { has_one: Tag }, Tag: { a: int }", "`user: { type: User, unique: true }`"],
  ["Book: { belongs_to: [Tag] }, Tag: { a: int }", "as in `order: Order`"],
  ["Book: { belongs_to: [Tag, User] }, Tag: { a: int }, User: { a: int }", "`order: Order`"],
  ["Book: { tag_id: int }, Tag: { a: int }", "write `tag: Tag`"],
  ["Book: { keyword_list: [string] }", "a list holds records of an entity"],
  ["Book: { title: [string, unique] }", "`{ type: string, unique: true }`"],
  ["Book: { email: email, unique: [emial] }", "Write email"],
  ["Book: { a: int, b: int, required: [a, b] }", "required: a field is required unless"],
  ["Book: { tags: { type: [Tag], many_to_many: false } }, Tag: { a: int }", "Add `book: Book`"],
  ["User: { card: Card? }, Card: { user: User }", "`user: { type: User, unique: true }`"],
  ["User: { card: Card }, Card: { user: User }", "`user: { type: User, unique: true }`"],
  ["A: { a: int, credits: [B] }, B: { debit: A, credit: A }", "via: credit }`"],
  ["A: { a: int, sent: [B] }, B: { to: A, from: A }", "via: to }` or `{ type: [B], via: from }`"],
  ["A: { a: int, bs: [B], more: { type: [B], via: a } }, B: { a: A }", "A.bs already lists"],
  ["Book: { a: { type: money, default: 1.999 } }", "at most 2 decimal places"],
  ['Book: { a: { type: text, default: "" } }', "put `?` after its type"],
  ["Book: { a: { type: int, min: 1, default: 0 } }", "default must be at least 1"],
  ["Book: { a: { type: [x, y], default: z } }", "default must be one of x, y"],
  ["Book: { a: { type: date, default: 2030-02-30 } }", "default must be `today`, or"],
  ["Book: { a: { type: int, readonly: true } }", "needs a `default`"],
  ["Book: { a: { type: int, on_delete: cascade } }", "only a reference has `on_delete`"],
  ["A: { a: int }, B: { a: { to: A, on_delete: clear } }", "make it optional"],
  ["A: { a: int }, B: { a: { to: A, on_delete: drop } }", "restrict, cascade or clear"],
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
  ["Hen: { egg: Egg }, Egg: { by: Hen }, Farm: { hen: Hen }", "circle: Hen.egg, Egg.by."],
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

const SHOP = readFileSync(join(import.meta.dirname, "shop.yaml"), "utf8");
const fieldsOf = ({ fields }) => Object.fromEntries(fields.map((it) => [it.snake, it]));

test("a shop, as people type it, means what they meant", () => {
  const [product, tag, , order, line] = read(SHOP).entities;
  expect(fieldsOf(product)).toMatchObject({
    price: { type: "money", scale: 2 },
    weight: { type: "decimal", scale: 4 },
    tag_ids: { type: "references", target: "tag", label: "Tags" },
    stock: { default: 10 },
  });
  expect(Object.keys(fieldsOf(tag))).toEqual(["name"]);
  expect(tag.lists).toMatchObject([{ target: "product", via: "tag_ids" }]);
  expect(order.lists).toMatchObject([{ snake: "lines", target: "order_line", via: "order_id" }]);
  expect(fieldsOf(order)).toMatchObject({
    placed_on: { defaultsToNow: true },
    total: { readonly: true, default: "0.00" },
    updated_at: { stamp: "updated", readonly: true },
  });
  expect(Object.keys(fieldsOf(line))).toEqual(["order_id", "product_id", "quantity"]);
  expect([line.uniques, line.fields[0].onDelete]).toEqual([
    [["order_id", "product_id"]],
    "cascade",
  ]);
});

test.for([
  ["a: [open]", { type: "enum", choices: ["open"] }],
  ["kind: [Boot]", { type: "enum" }],
  ["a: [Book, Url]", { type: "enum" }],
  ["a: { choices: [Book] }", { type: "enum" }],
  ["unique: boolean", { snake: "unique", type: "boolean" }],
  ["unique: [yes, no]", { snake: "unique", type: "enum" }],
  ["timestamps: text", { snake: "timestamps", type: "text" }],
  ["a: url", { type: "reference" }],
  ["links: 'Url[]'", { snake: "link_ids", type: "references" }],
  ["fields: [Url]", { snake: "field_ids", type: "references" }],
  ["urls_id: Url", { type: "reference" }],
  ["book_id: int", { type: "integer" }],
  ["belongs_to: Url", { type: "reference" }],
  ["format: [text, html]", { type: "enum" }],
  ["createdAt: datetime", { stamp: "created" }],
  ["created_at: datetime?", { stamp: null }],
])("the field `%s` is read as it is meant", ([field, meant]) => {
  const { entities } = read(`entities: { Book: { ${field}, title: text }, Url: { a: int } }`);
  expect(entities[0].fields[0]).toMatchObject(meant);
});

test("a type that was written for the first schema is given that, and told what it loses", () => {
  const text = `{{#each entity.fields}}{{key}}:{{pick type string="s" text="s" email="s" integer="i" number="n" boolean="b" date="d" datetime="d" enum="s" reference="i"}} {{/each}}{{json (lookup samples entity.plural.kebab)}}`;
  const type = {
    ...readManifest("t.yaml", "build: [{ name: a, run: b }]"),
    name: "mine",
    templates: [{ path: "{{entity.snake}}.hbs", base64: btoa(text) }],
  };
  const { files, leftOut } = renderProject(type, read(SHOP));
  expect(String(files[0].content)).toMatch(
    /^name:s sku:s price:n stock:i on_sale:b weight:n page:s description:s {"new":.*"price":1\.5,/,
  );
  expect(leftOut).toEqual([
    expect.stringMatching(/^mine .*schema_version.* Product\.price .*Product\.tags/),
  ]);
});

test("a person is named by both names, so that a picker tells two Anns apart", () => {
  const { type } = loadProjectType(join(ROOT, "templates", "dotnet-nextjs"));
  const templates = type.templates.filter(({ path }) => path.endsWith(".tsx.hbs"));
  const schema = read("entities: { Patient: { first_name: string, last_name: string } }");
  const [{ content }] = renderProject({ ...type, templates }, schema).files;
  expect(String(content)).toContain('titleKey: "firstName",\n  moreTitleKeys: ["lastName"],');
});

test("a schema that refers to itself without end is refused", () => {
  expect(read("entities: &a\n  A: *a\n  B: *a\n  C: *a\n").problems.length).toBeGreaterThan(0);
});

test.for([
  [
    "python-react",
    "backend/app/models.py",
    'from_: Mapped[dt.date] = mapped_column("from", sa.Date)',
  ],
  ["dotnet-nextjs", "backend/Api/Resources/Class.cs", "public required bool ToString_ {"],
])("%s renders keywords and users' text safely", async ([name, path, line]) => {
  const { type } = loadProjectType(join(ROOT, "templates", name));
  const { files, leftOut } = renderProject(
    type,
    read(readFileSync(join(import.meta.dirname, "awkward.yaml"), "utf8")),
  );
  const texts = Object.fromEntries(files.map((it) => [it.path, String(it.content)]));
  expect(leftOut).toEqual([]);
  expect(texts[path]).toContain(line);
  expect(texts["frontend/src/resources/index.ts"]).toContain(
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
