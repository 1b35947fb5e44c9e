// The queue demo's two repositories, and what its scripted agent does in them.

const manifest = (name: string): string =>
  `${JSON.stringify({ name, type: "module", scripts: { test: "node --test" } }, null, 2)}\n`;

export const suite = (
  module: string,
  name: string,
  title: string,
  assertion: string,
): string => `import assert from "node:assert/strict";
import { test } from "node:test";
import { ${name} } from "./${module}.js";

test("${title}", () => {
  ${assertion}
});
`;

export const REPOSITORIES = {
  shop: {
    "package.json": manifest("shop"),
    "total.js": "export const total = (prices) => prices.reduce((sum, price) => sum + price, 0);\n",
    "total.test.js": suite(
      "total",
      "total",
      "adds prices up",
      "assert.equal(total([1.25, 2.5]), 3.75);",
    ),
  },
  site: {
    "package.json": manifest("site"),
    "title.js": 'export const title = (page) => page + " | Shop";\n',
    "title.test.js": suite(
      "title",
      "title",
      "names the shop",
      'assert.equal(title("Cart"), "Cart | Shop");',
    ),
  },
};

export interface DemoChange {
  readonly repo: keyof typeof REPOSITORIES;
  readonly request: string;
  readonly assumes: string;
  readonly files: Readonly<Record<string, string>>;
  /** What happens at its first attempt to apply. */
  readonly mishap?: "limit" | "slow" | "overtaken";
  /** What it must be told before it writes anything. */
  readonly asks?: string;
  /** The files as it leaves them after a conflict. */
  readonly resolved?: Readonly<Record<string, string>>;
}

export const QUEUED: readonly DemoChange[] = [
  {
    repo: "shop",
    request: "Add sales tax",
    assumes: "Tax is 20%",
    mishap: "limit",
    files: {
      "tax.js": "export const withTax = (amount) => amount * 1.2;\n",
      "tax.test.js": suite("tax", "withTax", "adds a fifth", "assert.equal(withTax(10), 12);"),
    },
  },
  {
    repo: "shop",
    request: "Round totals to whole pounds",
    assumes: "Halves round up",
    files: {
      "total.js":
        "export const total = (prices) => Math.round(prices.reduce((sum, price) => sum + price, 0));\n",
      "total.test.js": suite(
        "total",
        "total",
        "adds prices up",
        "assert.ok(total([1.25, 2.5]) > 0);",
      ),
    },
  },
  {
    repo: "site",
    request: "Add a footer with the year",
    assumes: "The year is passed in",
    mishap: "slow",
    files: {
      "footer.js": 'export const footer = (year) => "© " + year;\n',
      "footer.test.js": suite(
        "footer",
        "footer",
        "shows the year",
        'assert.equal(footer(2030), "© 2030");',
      ),
    },
  },
  {
    repo: "shop",
    request: "Print a receipt with tax",
    assumes: "Amounts have two decimals",
    files: {
      "receipt.js":
        'import { withTax } from "./tax.js";\n\nexport const receipt = (amount) => "Total: " + withTax(amount).toFixed(2);\n',
      "receipt.test.js": suite(
        "receipt",
        "receipt",
        "includes the tax",
        'assert.equal(receipt(10), "Total: 12.00");',
      ),
    },
  },
];

/** A change with a mishap leaves this file in its documents once it is under way. */
export const MISHAP_FILE = "mishap";
