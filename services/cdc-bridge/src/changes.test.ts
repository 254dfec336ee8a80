import { prioritize } from "./changes";
import { decodeChange } from "./debezium";

const change = (tenantId, sku, cause = "stock_levels") => ({
  skus: [{ tenantId, sku }],
  cause,
  committedAtMs: 0,
});

test("G8: a tenant's bulk waits its turn, behind its own orders and everyone else's changes", () => {
  const bulk = Array.from({ length: 1000 }, (_, index) => change("big", `SKU-${index}`));
  const { now, later } = prioritize([
    ...bulk,
    ...bulk,
    change("small", "MUG"),
    change("big", "SKU-999", "reservations"),
  ]);
  expect(now).toContainEqual(expect.objectContaining({ tenantId: "small" }));
  expect(now).toContainEqual(expect.objectContaining({ sku: "SKU-999", cause: "reservations" }));
  expect([now.length, later.length]).toEqual([2, 999]);
});

test("G7: of a tenant's bulk, what may have gone off sale goes at once, the likeliest first, up to a limit", () => {
  const figure = (sku, from, to) => {
    const row = (on_hand) => ({ tenant_id: "big", sku, on_hand });
    const record = {
      op: "u",
      before: row(from),
      after: row(to),
      source: { table: "stock_levels", ts_ms: 0 },
    };
    return decodeChange(Buffer.from(JSON.stringify(record)));
  };
  const bulk = (to) => Array.from({ length: 1000 }, (_, index) => figure(`SKU-${index}`, 50, to));
  const { now } = prioritize([...bulk(40), figure("GONE", 9, 0), figure("FEW", 9, 5), figure("BACK", 0, 2)]);
  expect(now.map(({ sku }) => sku)).toEqual(["GONE", "FEW"]);
  expect(prioritize(bulk(0)).now).toHaveLength(300);

  const row = { tenant_id: "big", sku: "PAUSED" };
  const paused = { op: "u", before: row, after: row, source: { table: "listings", ts_ms: 0 } };
  const unsure = [figure("HALVED", 20, 8), decodeChange(Buffer.from(JSON.stringify(paused)))];
  expect(prioritize([...bulk(40), ...unsure]).now.map(({ sku }) => sku)).toEqual(["HALVED", "PAUSED"]);
  const crowded = prioritize([...bulk(20), figure("GONE", 9, 0)]).now;
  expect([crowded.length, crowded.at(-1).sku]).toEqual([300, "GONE"]);
});

test("a price change is not lost behind a sale of the same SKU", () => {
  expect(
    prioritize([
      change("shop", "MUG", "products"),
      change("shop", "MUG", "reservations"),
      change("shop", "JUG"),
    ]).now,
  ).toMatchObject([
    { sku: "MUG", cause: "reservations", beyondStock: true },
    { sku: "JUG", beyondStock: false },
  ]);
});

test("a figure that was only counted again is not looked at", () => {
  const skusOf = (table, before, after) => {
    const row = (more) => ({ tenant_id: "acme", sku: "MUG", ...more });
    return decodeChange(
      Buffer.from(
        JSON.stringify({ op: "u", before: row(before), after: row(after), source: { table, ts_ms: 0 } }),
      ),
    ).skus.length;
  };
  expect([
    skusOf("stock_levels", { on_hand: 1 }, { on_hand: 1 }),
    skusOf("stock_levels", { on_hand: 1 }, { on_hand: 2 }),
    skusOf("listings"),
  ]).toEqual([0, 2, 2]);
});

test("a reservation that follows a rename is no order's change, and its next change is", () => {
  const causeIn = (txId) => {
    const after = { tenant_id: "acme", sku: "CUP", renamed_in: 700 };
    const record = { op: "c", before: null, after, source: { table: "reservations", ts_ms: 0, txId } };
    return decodeChange(Buffer.from(JSON.stringify(record))).cause;
  };
  expect([causeIn(700), causeIn(701)]).toEqual(["products", "reservations"]);
});
