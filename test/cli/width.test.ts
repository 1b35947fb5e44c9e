import { expect, test } from "vitest";
import { width } from "../../src/cli/render/style.ts";

test.each([
  ["✓ proof · 3 passed…", 19],
  ["\u001b[31mred\u001b[39m", 3],
  ["日本語", 6],
  ["Ｆｕｌｌ", 8],
  ["e\u0301", 1],
  ["👩‍👩‍👧", 2],
  ["✓ é", 3],
])("%j takes %i columns", (text, columns) => {
  expect(width(text)).toBe(columns);
});
