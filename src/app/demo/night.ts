import { type DemoChange, suite } from "./queue.ts";

// The night demo's goal, the plan that its scripted agent makes, and what it then writes.

export const GOAL = `Charge sales tax

Totals and receipts in the shop include tax at 20%, and children's goods are exempt.
The site shows prices with tax, and says so in its footer.
`;

const SUM = "prices.reduce((sum, price) => sum + price, 0)";
const ADDS_TAX = 'import { withTax } from "./tax.js";\n\n';

/** What someone else commits to the shop's main while the first change is being written. */
export const COLLEAGUES_COMMIT = {
  message: "Let a total have no prices",
  files: { "total.js": `export const total = (prices = []) => ${SUM};\n` },
};

export const PLANNED: readonly (DemoChange & { key: string; after: readonly string[] })[] = [
  {
    ...{ key: "tax", after: [], repo: "shop", mishap: "overtaken" },
    request: "Add a total with tax",
    assumes: "Tax is added to the sum",
    files: {
      "tax.js": "export const withTax = (amount) => amount * 1.2;\n",
      "total.js": `${ADDS_TAX}export const total = (prices) => ${SUM};\nexport const taxedTotal = (prices) => withTax(total(prices));\n`,
      "tax.test.js": suite(
        "total",
        "taxedTotal",
        "adds a fifth",
        "assert.equal(taxedTotal([4, 6]), 12);",
      ),
    },
    resolved: {
      "total.js": `${ADDS_TAX}export const total = (prices = []) => ${SUM};\nexport const taxedTotal = (prices) => withTax(total(prices));\n`,
    },
  },
  {
    ...{ key: "receipt", after: ["tax"], repo: "shop" },
    request: "Print the taxed total on a receipt",
    assumes: "Amounts have two decimals",
    files: {
      "receipt.js":
        'import { taxedTotal } from "./total.js";\n\nexport const receipt = (prices) => "Total: " + taxedTotal(prices).toFixed(2);\n',
      "receipt.test.js": suite(
        "receipt",
        "receipt",
        "includes the tax",
        'assert.equal(receipt([10]), "Total: 12.00");',
      ),
    },
  },
  {
    ...{ key: "exempt", after: ["tax"], repo: "shop" },
    request: "Leave children's goods untaxed",
    assumes: "Each item has a category",
    asks: "Which categories count as children's goods? The shop has no such list.",
    files: {
      "due.js": `${ADDS_TAX}export const due = ({ price, category }) => (category === "toys" ? price : withTax(price));\n`,
      "due.test.js": suite(
        "due",
        "due",
        "spares toys",
        'assert.deepEqual(["toys", "tea"].map((category) => due({ price: 10, category })), [10, 12]);',
      ),
    },
  },
  {
    ...{ key: "prices", after: ["tax"], repo: "site" },
    request: "Show prices with tax",
    assumes: "The rate is the shop's",
    files: {
      "price.js": 'export const price = (net) => "£" + (net * 1.2).toFixed(2);\n',
      "price.test.js": suite(
        "price",
        "price",
        "includes the tax",
        'assert.equal(price(10), "£12.00");',
      ),
    },
  },
  {
    ...{ key: "footer", after: ["prices"], repo: "site" },
    request: "Say in the footer that prices include tax",
    assumes: "The rate is not shown",
    files: {
      "footer.js": 'export const footer = () => "Prices include tax.";\n',
      "footer.test.js": suite(
        "footer",
        "footer",
        "speaks of tax",
        'assert.equal(footer(), "Prices include tax.");',
      ),
    },
  },
];
