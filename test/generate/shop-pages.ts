import { expect } from "vitest";
import { button, PATIENT } from "../real/browser.ts";

/**
 * Creates, finds, edits and deletes through the pages. The oldest of over 1,000 customers is "Zed".
 * `inspect` is called on a form with errors, and on a filtered list.
 */
export async function walkTheShop(page, url, inspect) {
  const link = (name) => page.getByRole("link", { name, exact: true });
  const field = (name) => page.locator("form").getByLabel(name, { exact: true });
  const heading = (name) => page.getByRole("heading", { name, exact: true }).waitFor();
  const shows = (locator, text) =>
    expect
      .poll(async () => (await locator.allInnerTexts()).join().replace(/\s+/g, " "), PATIENT)
      .toMatch(text);
  const [details, rows] = [page.locator("dl"), page.locator("tbody")];
  const inDialog = (name) => button(page.getByRole("dialog"), name).click();
  async function open(name, action) {
    await page.getByRole("navigation").getByRole("link", { name, exact: true }).click();
    await heading(name);
    if (action) await link(action).click();
  }
  async function pick(label, typed, name) {
    await page.getByRole("combobox", { name: label, exact: true }).fill(typed);
    await page.getByRole("option", { name }).click();
  }

  await page.goto(url);
  await heading("Products");
  await open("Tags", "New tag");
  await field("Name").fill("<b>kitchen</b>");
  await button(page, "Create").click();
  await heading("<b>kitchen</b>");
  await page.getByText("Older tags: 1").waitFor();

  await open("Products", "New product");
  await field("Name").fill("Teapot");
  await field("SKU").fill("pot");
  await field("Price").fill("19.999");
  await pick("Tags", "kit", "kitchen");
  await pick("Tags", "blu", "blue");
  await button(page, "Create").click();
  await page.getByText("at most 2 decimal places").waitFor();
  await field("Price").fill("19.99");
  await button(page, "Create").click();
  await page.getByText("Must be in capitals.").waitFor();
  await inspect?.();
  await field("SKU").fill("POT");
  await button(page, "Create").click();
  await shows(details, /Price 19\.99 Stock 10 Tags blue <b>kitchen<\/b> On sale Yes/);
  await button(page, "Restock").click();
  await field("Amount").fill("2");
  await inDialog("Restock");
  await shows(details, /Stock 12/);

  await open("Orders", "New order");
  await field("Customer").click();
  expect(await field("Total").count()).toBe(0);
  await page.getByText(/^1,\d{3} match/).waitFor();
  await pick("Customer", "zed", "Zed");
  await button(page, "Create").click();
  await link("Add order line").click();
  // The keys come while the list still answers an earlier search.
  await field("Product").click();
  await page.getByRole("option").first().waitFor();
  await field("Product").pressSequentially("teap");
  await shows(page.locator("[role=listbox]:not([aria-busy=true]) li"), /^Teapot #\d+$/);
  expect(await page.getByRole("option").getAttribute("data-highlighted")).toBe("true");
  await page.keyboard.press("Enter");
  await field("Quantity").fill("13");
  await button(page, "Create").click();
  await page.getByText("Only 12 left.").waitFor();
  await field("Quantity").fill("3");
  await button(page, "Create").click();
  await shows(details, /Customer Zed .* Status Open Total 59\.97/);
  await shows(rows, /Teapot 3/);
  await button(page, "Mark as paid").click();
  await shows(details, /Status Paid/);
  expect(await button(page, "Mark as paid").count()).toBe(0);
  const order = page.url();

  await open("Products");
  await page.getByRole("searchbox").fill("pen");
  await button(page, "Price").click();
  await shows(rows, /^pen a .* Pen c .* pen b [^P]*$/);
  await button(page, "Clear").click();
  await pick("Tags", "kit", "kitchen");
  await shows(rows, /^Teapot POT 19\.99 9 /);
  await page.reload();
  await shows(page.locator(".pager"), /^1 record$/);
  await inspect?.();
  await link("Teapot").click();
  await link("Edit").click();
  expect(await field("Price").inputValue()).toBe("19.99");
  await field("Price").fill("1250.5");
  await button(page, "Remove blue").click();
  await button(page, "Save").click();
  await shows(details, /Price 1,250\.50 Stock 9 Tags <b>kitchen<\/b> On/);
  await button(page, "Delete").click();
  await inDialog("Delete");
  await page.getByText("This is still used by order lines (1).").waitFor();

  await page.setViewportSize({ width: 375, height: 700 });
  await page.goto(order);
  await shows(rows, /Teapot/);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(375);
  await button(page, "Delete").click();
  await page.getByText("Its lines will be deleted too.").waitFor();
  await inDialog("Delete");
  await heading("Orders");
  await page.getByRole("searchbox").fill("zed");
  await page.getByText("No orders match.").waitFor();
}
