import { expect } from "vitest";

/** A client for a generated API, which speaks in snake case whichever the API uses. */
export function clientOf(url, isCamel) {
  const out = (text) =>
    isCamel ? text.replace(/(?<=[a-z])_([a-z])/g, (_, it) => it.toUpperCase()) : text;
  const back = (text) =>
    text.replace(/"\w+":/g, (key) => key.replace(/[A-Z]/g, (it) => `_${it.toLowerCase()}`));
  async function send(method, path, record) {
    const body = record && out(JSON.stringify(record));
    const headers = record && { "content-type": "application/json" };
    const response = await fetch(`${url}/api/${out(path)}`, { method, headers, body });
    const total = Number(response.headers.get("x-total-count"));
    return { status: response.status, total, body: JSON.parse(back(await response.text()) || "0") };
  }
  return {
    url,
    send,
    key: out,
    get: async (path) => (await send("GET", path)).body,
    async make(path, record) {
      const { status, body } = await send("POST", path, record);
      expect(status, JSON.stringify(body)).toBe(201);
      return body;
    },
    /** As "422 price". */
    async refusal(...request) {
      const { status, body } = await send(...request);
      return [status, ...Object.keys(body.errors ?? {}).sort()].join(" ");
    },
  };
}

export async function expectValues({ make, send, refusal }) {
  const ann = await make("customers", { name: " Ann Éclair ☕", email: "Ann@X.com" });
  expect(ann).toEqual({ id: ann.id, name: "Ann Éclair ☕", email: "ann@x.com", referrer_id: null });
  expect(await refusal("POST", "customers", { name: "B", email: "ANN@x.com" })).toBe("409 email");

  const mug = { name: "Mug", sku: "MUG", price: 19.9, weight: "0.1" };
  const stored = { price: "19.90", weight: "0.1000", stock: 10, on_sale: true, tag_ids: [] };
  const { id, ...made } = await make("products", mug);
  expect(made).toMatchObject(stored);
  const most = { ...mug, price: "9999999999999.99" };
  expect((await send("PUT", `products/${id}`, most)).body.price).toBe(most.price);
  const wrong = [
    ...[{ stock: true }, { stock: "3" }, { stock: 1.5 }, { stock: null }, { stock: 2 ** 53 }],
    ...[{ price: "1.999" }, { price: true }, { price: -1 }, { price: "1e13" }, { price: "NaN" }],
    ...[
      { on_sale: 1 },
      { stock: -1 },
      { sku: "X".repeat(13) },
      { name: " " },
      { page: "javascript:alert(1)" },
      { tag_ids: [99_999] },
      { wieght: "0.2" },
    ],
  ];
  for (const change of wrong)
    expect(
      await refusal("PUT", `products/${id}`, { ...mug, ...change }),
      JSON.stringify(change),
    ).toBe(`422 ${Object.keys(change)}`);
  expect(await refusal("POST", "orders", { customer_id: ann.id, placed_on: 0 })).toBe(
    "422 placed_on",
  );

  const order = await make("orders", { customer_id: ann.id, status: "paid", total: "5.00" });
  expect(order).toMatchObject({ status: "open", total: "0.00", placed_on: expect.any(String) });
  expect(Math.abs(Date.parse(order.created_at) - Date.now())).toBeLessThan(60_000);
  await send("POST", `orders/${order.id}/mark-paid`);
  const { body } = await send("PUT", `orders/${order.id}`, { ...order, placed_on: "2030-01-31" });
  expect(body).toMatchObject({ status: "paid", created_at: order.created_at });
  expect(Date.parse(body.updated_at)).toBeGreaterThan(Date.parse(order.updated_at));
  // No column changes here, just as when only a list does.
  expect((await send("PUT", `orders/${order.id}`, body)).body.updated_at).not.toBe(body.updated_at);

  const transfer = { source_id: ann.id, target_id: ann.id, amount: "0.10" };
  expect(await refusal("POST", "transfers", transfer)).toBe("422 target_id");
}

export async function expectLists({ url, make, get, send, refusal, key }) {
  const [red, blue] = [await make("tags", { name: "red" }), await make("tags", { name: "blue" })];
  const pens = [
    { name: "pen b", sku: "B", price: "10.00", tag_ids: [red.id, blue.id, red.id] },
    { name: "Pen c 100%", sku: "C", price: "9.50", tag_ids: [red.id], on_sale: false },
    { name: "pen a", sku: "A", price: "0.10", weight: 2 },
  ];
  for (const pen of pens) await make("products", pen);
  const found = {
    "": "ACB",
    "sort=price": "ACB",
    "sort=-name": "CBA",
    "sort=-on_sale,-price": "BAC",
    "price=9.5": "C",
    "price.gte=0.11&price.lte=10": "CB",
    "sku=A&sku=B": "AB",
    "on_sale=false": "C",
    [`tag_ids=${blue.id}`]: "B",
    "tag_ids.null=true": "A",
    "weight.null=false": "A",
    "offset=1&limit=1": "C",
  };
  for (const [query, skus] of Object.entries(found))
    expect((await get(`products?q=PEN&${query}`)).map(({ sku }) => sku).join(""), query).toBe(skus);
  expect((await send("GET", "products?q=pen&limit=1")).total).toBe(3);
  const searches = ["products?q=%25", "orders?q=éclair+ann", "customers?email=ANN@x.com"];
  for (const search of searches) expect(await get(search), search).toHaveLength(1);
  const wrong = ["order_id=1", "sort=colour", "status=lost", "total=x", "id.like=1", "limit=0"];
  for (const query of wrong)
    expect(await refusal("GET", `orders?${query}`)).toBe(`422 ${query.split("=")[0]}`);

  const { paths, components } = await (await fetch(`${url}/openapi.json`)).json();
  expect(paths["/api/order-lines"].get.parameters.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["q", "sort", key("order_id"), "quantity.gte"]),
  );
  const { schema } =
    paths["/api/products/{id}/restock"].post.requestBody.content["application/json"];
  expect(components.schemas[schema.$ref.split("/").at(-1)].required).toEqual(["amount"]);

  expect((await send("DELETE", `tags/${red.id}`)).status).toBe(204);
  expect(await get("products?sku=B")).toMatchObject([{ tag_ids: [blue.id] }]);
}

export async function expectTransactions({ make, get, send, refusal }) {
  const bo = await make("customers", { name: "Bo", email: "bo@x.com" });
  const cy = await make("customers", { name: "Cy", email: "cy@x.com", referrer_id: bo.id });
  const { id } = await make("products", { name: "Last", sku: "LAST", price: "0.10", stock: 3 });
  const stock = async () => (await get(`products/${id}`)).stock;
  const line = (order) => ({ order_id: order.id, product_id: id });

  // There are more of them than FastAPI has threads.
  const times = (count, work) => Promise.all(Array.from({ length: count }, (_, at) => work(at)));
  const orders = await times(50, () => make("orders", { customer_id: bo.id }));
  const replies = await times(50, (at) => send("POST", "order-lines", line(orders[at])));
  const won = orders.filter((_, at) => replies[at].status === 201);
  expect([won.length, replies.filter(({ status }) => status === 422).length]).toEqual([3, 47]);
  expect(await stock()).toBe(0);

  expect(await refusal("POST", `products/${id}/restock`, { amount: 0 })).toBe("422 amount");
  expect((await send("POST", `products/${id}/restock`, { amount: 5 })).body.stock).toBe(5);
  expect(await refusal("POST", "order-lines", line(won[0]))).toBe("409 order_id product_id");
  const closed = orders.find((it) => !won.includes(it));
  await send("POST", `orders/${closed.id}/mark-paid`);
  expect(await refusal("POST", "order-lines", line(closed))).toBe("409");
  expect([await stock(), await get(`order-lines?order_id=${closed.id}`)]).toEqual([5, []]);

  const held = await send("DELETE", `products/${id}`);
  expect([held.status, held.body.title]).toEqual([409, "This is still used by order lines (3)."]);
  for (const order of orders) await send("DELETE", `orders/${order.id}`);
  expect([await stock(), await get(`order-lines?product_id=${id}`)]).toEqual([8, []]);
  await send("DELETE", `customers/${bo.id}`);
  expect((await get(`customers/${cy.id}`)).referrer_id).toBe(null);
}
