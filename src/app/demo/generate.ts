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
    returned_on: date?
`;

const RULE = `    """A book can be on one open loan at a time."""
    others = sa.select(LoanRow).filter_by(book_id=data.book_id, returned_on=None)
    if data.returned_on is None and any(loan is not existing for loan in db.scalars(others)):
        raise problems.invalid("book_id", "This book is already on loan.")`;

const RULE_TEST = `def test_a_book_is_lent_once_at_a_time(client, sample):
    loan = {**sample("loans"), "returned_on": None}
    first = client.post("/api/loans", json=loan).json()
    assert client.post("/api/loans", json=loan).status_code == 422
    client.put(f"/api/loans/{first['id']}", json={**loan, "returned_on": "2030-01-12"})
    assert client.post("/api/loans", json=loan).status_code == 201
`;

const LOANS = "backend/app/resources/loans.py";
const APP = "frontend/src/App.tsx";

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
    reply("A book cannot be lent twice, and the app opens on the loans.", {
      [LOANS]: read(LOANS)
        .replace("crud, shapes", "crud, problems, shapes")
        .replace(/^ +"""Rules.*/m, RULE),
      "backend/tests/test_lending.py": RULE_TEST,
      [APP]: read(APP).replace("RESOURCES[0]", 'RESOURCES.find((it) => it.name === "loans")'),
    }),

  patch: async () =>
    reply("A resource has a path, and no name.", {
      [APP]: read(APP).replace("it.name", "it.path"),
    }),
};
