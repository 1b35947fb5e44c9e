import { readFileSync } from "node:fs";
import { formatBlock } from "../../features/generate/handlers/blocks.ts";

// What the scripted model of `drover demo generate` replies. It makes one mistake on purpose.

export const DESCRIPTION = "a library with books, members and loans";

const SCHEMA = `name: Library
description: Books, members, and who has borrowed what.
entities:
  Book:
    title: string
    author: string
    isbn: { type: string?, unique: true, max: 17 }
  Member:
    name: string
    email: { type: email, unique: true }
  Loan:
    book: Book
    member: Member
    due_on: date
    returned_on: { type: date?, readonly: true }
`;

const RULES = `
    def before_save(self, db, data, existing):
        loans = db.get(models.Book, data.book_id).loans
        if any(loan.returned_on is None and loan is not existing for loan in loans):
            raise problems.invalid("book_id", "This book is already on loan.")

    @action
    def give_back(self, db, loan):
        loan.returned_on = loan.returned_on or database.today()
`;

const RULE_TEST = `def test_a_book_is_lent_once_at_a_time(api):
    loan = api.create("loans")
    assert api.post("/api/loans", json=loan).status_code == 422
    api.post(f"/api/loans/{loan['id']}/give-back")
    assert api.post("/api/loans", json=loan).status_code == 201
`;

const BUTTON = '{ name: "give-back", label: "Give back", shown: (loan: Row) => !loan.returned_on }';

const LOANS = "backend/app/resources/loans.py";
const PAGE = "frontend/src/resources/loans.tsx";

const reply = (words: string, files: Readonly<Record<string, string>>): string =>
  [
    words,
    ...Object.entries(files).map(([path, text]) => formatBlock({ path, text })),
    "@@@ done",
  ].join("\n");

const read = (path: string): string => readFileSync(path, "utf8");

export const GENERATION: Readonly<Record<string, () => Promise<string>>> = {
  design: async () => reply("Three entities.", { "schema.yaml": SCHEMA }),

  write: async () =>
    reply("A book cannot be lent twice, and a button gives it back.", {
      [LOANS]: `${read(LOANS)}${RULES}`
        .replace("import shapes", "import database, problems, shapes")
        .replace("import Resource", "import Resource, action"),
      "backend/tests/test_lending.py": RULE_TEST,
      [PAGE]: read(PAGE)
        .replace("{ Resource }", "{ Resource, Row }")
        .replace("actions: []", `actions: [${BUTTON}]`),
    }),

  patch: async () =>
    reply("An action has `when`, and no `shown`.", {
      [PAGE]: read(PAGE).replace("shown:", "when:"),
    }),
};
