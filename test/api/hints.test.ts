// Which commits Postgres announces to the bridge, ahead of the change stream.
import { serveHints } from "../../services/cdc-bridge/src/hints";
import { waitFor } from "../stack";
import { quietShelf } from "../support/quiet-shelf";
import { database, manySkus } from "../support/shop";

test("G7: an order or a sell-out is hinted with all of its transaction's figures, and neither a large change nor a made-up order is", async () => {
  const shop = await quietShelf({ MUG: 50, JUG: 50, PAN: 5, ...manySkus(300, 50) });
  const seen = [];
  const stop = new AbortController();
  const serving = serveHints(
    {
      database,
      dispatch: async (skus) => void seen.push(...skus.map(({ sku, cause }) => `${sku} ${cause}`)),
      fenceOf: (tenantId) => tenantId === shop.id && {},
    },
    { log: { warn: jest.fn(), error: jest.fn() }, signal: stop.signal },
  );
  let marks = 0;
  /** Notifications keep their order, so all before this one have come once it has. */
  async function hinted() {
    const mark = `mark-${++marks}`;
    await waitFor(async () => {
      const hint = { atMs: 0, skus: [[shop.id, mark, "stock_levels"]] };
      await database.rows("SELECT pg_notify(hints_channel, $1) FROM catalog.random_names", [hint]);
      expect(seen).toContain(`${mark} stock_levels`);
    });
    return seen
      .splice(0)
      .filter((text) => !text.startsWith("mark-"))
      .sort();
  }
  try {
    await database.rows("SELECT pg_notify(hints_channel, 'no hint') FROM catalog.random_names");
    await hinted();
    await database.rows("SELECT pg_notify(hints_channel, $1) FROM catalog.random_names", [
      { atMs: 0, skus: [[shop.id, "JUG", "reservations"]] },
    ]);
    await shop.setStock({ MUG: 40, JUG: 60 });
    await shop.setStock(manySkus(5, 1));
    await shop.setStock(manySkus(300, 0));
    await shop.load("PAN,0");
    expect([await shop.onHand("PAN"), await hinted()]).toEqual([0, []]);

    await shop.setStock({ MUG: 900, JUG: 0 });
    expect(await hinted()).toEqual(["JUG stock_levels", "MUG stock_levels"]);

    await shop.see("order", 100, 0);
    expect(await hinted()).toEqual(["MUG reservations"]);
    await shop.setStock({ MUG: 100 });
    expect(await hinted()).toEqual(["MUG stock_levels"]);

    await shop.see("order", 10, 90);
    await shop.sql("UPDATE catalog.products SET sku = 'CUP' WHERE (tenant_id, sku) = ($1, 'MUG')");
    expect(await hinted()).toEqual([]);
    await shop.sql("DELETE FROM catalog.stock_levels WHERE (tenant_id, sku) = ($1, 'CUP')");
    expect(await hinted()).toEqual(["CUP stock_levels"]);
  } finally {
    stop.abort();
    await serving;
  }
});
