import { columnOf, stockRule } from "@shelfsync/catalog";

import { database } from "../support/shop";

test("every field of a stock rule is refused on a listing that has no stock of its own", async () => {
  const [{ definition }] = await database.rows(
    `SELECT pg_get_constraintdef(oid) AS definition FROM pg_constraint
     WHERE conname = 'pause_and_stock_rules_go_on_the_listing_that_has_the_stock'`,
  );
  expect(definition.match(/\w+/g)).toEqual(
    expect.arrayContaining(Object.keys(stockRule.shape).map(columnOf)),
  );
});
