import { planShares } from "./plan";

const NOW_MS = 1_000_000;
const LAST_UNIT = [{ sku: "MUG", unitsPerItem: 1, levels: [{ warehouse: "main", onHand: 1, reserved: 0 }] }];

const contender = (account, reason, facts) => ({
  record: {
    tenantId: "t",
    sku: "MUG",
    account,
    target: "w/MUG",
    quantity: 1,
    available: 1,
    mode: "live",
    retired: false,
    reason,
  },
  share: null,
  parts: LAST_UNIT,
  warehouses: ["main"],
  lastSaleId: 0,
  facts: {
    sales: [],
    salesElsewhere: [],
    sold: 0,
    cancelled: 0,
    accountOrders: 0,
    delayMs: 60_000,
    reachable: true,
    settled: false,
    empty: false,
    offSale: false,
    maturesAtMs: null,
    ...facts,
  },
});

/** The new offer is on the account that sells more. */
const plan = (ceiling) =>
  planShares(
    [
      contender("new", "falls-only", { accountOrders: 100, ceiling, mayShow: ceiling ?? 0 }),
      contender("old", "in-stock", { ceiling: null, mayShow: 1 }),
    ],
    1,
    NOW_MS,
  );
const quantities = ({ shares }) => shares.map(({ account, quantity }) => [account, quantity]);

test("a new offer that has not been read takes nothing from the others, and is soon reviewed", () => {
  expect(plan(null)).toEqual({ shares: [], wakeup: { tenantId: "t", sku: "MUG", dueAtMs: NOW_MS + 30_000 } });
});

test.each([
  [0, { new: 0, old: 1 }],
  [1, { new: 1, old: 0 }],
])("once it is read as %i, it competes for no more than that", (ceiling, shares) => {
  expect(Object.fromEntries(quantities(plan(ceiling)))).toEqual(shares);
});
