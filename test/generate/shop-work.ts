// What a scripted model adds to shop.yaml. An edit is a path, a text in that file, and what
// replaces it. With no text, it goes at the end, or in C# inside the last class.

const PAGES = [
  [
    "frontend/src/resources/orders.tsx",
    "actions: [],",
    `actions: [{ name: "mark-paid", label: "Mark as paid", when: (order) => order.status === "open" }],`,
  ],
  [
    "frontend/src/resources/products.tsx",
    "actions: [],",
    `actions: [{ name: "restock", label: "Restock", fields: [{ key: "amount", label: "Amount", type: "integer", required: true }] }],`,
  ],
  [
    "frontend/src/resources/tags.tsx",
    'import type { Resource } from "../ui/model";',
    `import { Loaded, type Resource, type Row, useRecords } from "../ui";

function Others({ row }: { row: Row }) {
  const others = useRecords("tags", { "id.lte": String(row.id - 1), limit: "1" });
  return <Loaded query={others}>{({ total }) => <p className="card">Older tags: {total}</p>}</Loaded>;
}`,
  ],
  ["frontend/src/resources/tags.tsx", "actions: [],", "Panel: Others,"],
];

const python = (name, methods, head = "") => [
  [`backend/app/resources/${name}.py`, "from app import", `${head}from app import`],
  [`backend/app/resources/${name}.py`, "import shapes", "import problems, shapes"],
  [`backend/app/resources/${name}.py`, null, `\n${methods}\n`],
];

const PYTHON = [
  ...python(
    "order_lines",
    `    def before_save(self, db, data, existing):
        if existing:
            existing.product.stock += existing.quantity
        product = db.get(models.Product, data.product_id)
        stock = product.stock
        time.sleep(0.02)
        if stock < data.quantity:
            raise problems.invalid("quantity", f"Only {stock} left.")
        product.stock = stock - data.quantity

    def after_save(self, db, row, previous):
        row.order.total = sum(line.quantity * line.product.price for line in row.order.lines)
        if row.order.status != "open":
            raise problems.conflict("The order is closed.")

    def after_delete(self, db, previous):
        db.get(models.Product, previous.product_id).stock += previous.quantity`,
    "import time\n\n",
  ),
  ...python(
    "transfers",
    `    def before_save(self, db, data, existing):
        if data.source_id == data.target_id:
            raise problems.invalid("target_id", "Must differ from the source.")`,
  ),
  ...python(
    "products",
    `    def before_save(self, db, data, existing):
        if data.sku != data.sku.upper():
            raise problems.invalid("sku", "Must be in capitals.")

    @action
    def restock(self, db, product, data: Restock):
        product.stock += data.amount`,
  ),
  [
    "backend/app/resources/products.py",
    "import Resource\n",
    "import Resource, action\n\n\nclass Restock(shapes.Shape):\n    amount: shapes.Integer = Field(ge=1)\n",
  ],
  ["backend/app/resources/orders.py", "import Resource", "import Resource, action"],
  [
    "backend/app/resources/orders.py",
    null,
    `\n    @action\n    def mark_paid(self, db, order):\n        order.status = "paid"\n`,
  ],
];

const csharp = (name, members) => [`backend/Api/Resources/${name}.cs`, null, `    ${members}\n`];

const DOTNET = [
  csharp(
    "OrderLine",
    `protected override OrderLine BeforeSave(Db db, OrderLine record, OrderLine? existing)
    {
        if (existing is not null) AfterDelete(db, existing);
        var product = db.Get<Product>(record.ProductId);
        Thread.Sleep(20);
        if (product.Stock < record.Quantity) throw Problem.Invalid("quantity", $"Only {product.Stock} left.");
        db.Put(product with { Stock = product.Stock - record.Quantity });
        return record;
    }

    protected override void AfterSave(Db db, OrderLine record, OrderLine? previous)
    {
        var total = db.All<OrderLine>().Where(it => it.OrderId == record.OrderId).Sum(it => it.Quantity * db.Get<Product>(it.ProductId).Price);
        var order = db.Put(db.Get<Order>(record.OrderId) with { Total = total });
        if (order.Status != "open") throw Problem.Conflict("The order is closed.");
    }

    protected override void AfterDelete(Db db, OrderLine previous)
    {
        var product = db.Get<Product>(previous.ProductId);
        db.Put(product with { Stock = product.Stock + previous.Quantity });
    }`,
  ),
  csharp(
    "Transfer",
    `protected override Transfer BeforeSave(Db db, Transfer record, Transfer? existing) =>
        record.SourceId != record.TargetId ? record : throw Problem.Invalid("targetId", "Must differ from the source.");`,
  ),
  csharp(
    "Product",
    `public sealed record Restock
    {
        [Range(1, int.MaxValue, ErrorMessage = "Must be at least 1.")]
        public required long Amount { get; init; }
    }

    protected override Product BeforeSave(Db db, Product record, Product? existing) =>
        record.Sku == record.Sku.ToUpperInvariant() ? record : throw Problem.Invalid("sku", "Must be in capitals.");

    protected override void MapActions(RouteGroupBuilder routes) =>
        MapAction<Restock>(routes, "restock", (db, product, body) => product with { Stock = product.Stock + body.Amount });`,
  ),
  csharp(
    "Order",
    `protected override void MapActions(RouteGroupBuilder routes) =>
        MapAction(routes, "mark-paid", (db, order) => order with { Status = "paid" });`,
  ),
  [
    "backend/Api/Migrations.cs",
    "    ];",
    `        rows =>
        {
            foreach (var tag in rows("Tag")) tag!["name"] = $"old {tag["name"]}";
        },
    ];`,
  ],
];

/** `write` breaks the build with `mistakes`, and with a rule that the samples do not follow. */
const work = (rules, samples, mistakes) => ({
  write: [...PAGES, ...rules, ...mistakes],
  patch: [[samples, '"sku-', '"SKU-'], ...mistakes.map(([path, from, to]) => [path, to, from])],
});

export const WORK = {
  "python-react": work(PYTHON, "backend/tests/samples.py", [
    ["backend/app/resources/transfers.py", "data.source_id", "data.sender_id"],
    ["frontend/src/App.tsx", "<ListPage key", "<ListPage size={2} key"],
  ]),
  "dotnet-nextjs": work(DOTNET, "backend/Api.Tests/Samples.cs", [
    ["backend/Api/Core/Resource.cs", "Data.Remove<T>(id);", "Data.Remove<T>(id;"],
    ["frontend/src/app/layout.tsx", '"../ui/Shell"', '"../ui/Menu"'],
  ]),
};

/** It runs in the scripted agent's process, so it uses nothing from this file. */
export function reply(t) {
  const files = new Map();
  for (const [path, from, to] of t.data.work[t.step]) {
    const text = files.get(path) ?? t.fs.readFileSync(path, "utf8");
    if (from && !text.includes(from)) throw new Error(`${path} has no ${from}`);
    const end = path.endsWith(".cs") ? /(?=\}\n$)/ : /$/;
    files.set(
      path,
      text.replace(from ?? end, () => to),
    );
  }
  return `${[...files].map(([path, text]) => `@@@ file ${path}\n${text}@@@ end\n`).join("")}@@@ done`;
}
