// A small history in which every guarantee holds, for the checker's tests to doctor.
//
// At 1 s a buyer orders 2 of 10 MUGs. At 2 s a poll stores that, and 8 is sent.
// At 3 s CUP is raised to 50; at 3.1 s PLATE sells out, and goes first.
// CUP's write is lost, and is repeated after its window. At 20 s MUG gets a new price, and at 30 s all is stopped for a while.
// From 40 s the other seller ships order 7 in two parts, of which the first is sent twice, cancels 8 for lack of stock, and is
// refused the shipping of 9.
import type {
  Ask,
  Call,
  Change,
  Committed,
  Era,
  Evidence,
  LedgerRow,
  OrderAct,
  StoredRequest,
  Wish,
} from "./evidence.ts";

export const ACCOUNT = "shop-ozon";
export const OTHER = "other-ozon";
const STOCK_PATH = "/v2/products/stocks";

export const call = (atMs: number, more: Partial<Call> = {}): Call => ({
  seq: atMs,
  atMs,
  account: ACCOUNT,
  method: "POST",
  path: STOCK_PATH,
  text: "",
  status: 200,
  ...more,
});

/** Set by the call that arrived at the same time. */
export const change = (
  atMs: number,
  sku: string,
  from: number,
  to: number,
  more: Partial<Change> = {},
): Change => ({
  atMs,
  account: ACCOUNT,
  sku,
  kind: "stock",
  from,
  to,
  cause: "api",
  call: atMs,
  ...more,
});

export const committed = <Row>(atMs: number, row: Row): Committed<Row> => ({
  ...row,
  transaction: atMs,
  begunMs: atMs,
  committedMs: atMs,
});

/** Writes one target's versions into the ledger. */
function target(
  ledger: Era["ledger"],
  kind: LedgerRow["kind"],
  sku: string,
  opening: number,
  account = ACCOUNT,
) {
  let row: LedgerRow = {
    ...{ kind, sku, account, mode: "live", stage: "send", dirty: false, readyMs: 0 },
    ...{
      version: 1,
      changedVersion: 1,
      value: opening,
      shownAtMost: opening,
      status: "confirmed",
      code: null,
    },
    ...{
      leaseId: null,
      sentVersion: 1,
      sentValue: opening,
      sentMs: 0,
      resendAfterMs: null,
      observedMs: null,
    },
    ...{ confirmedVersion: 1, confirmedValue: opening, confirmedMs: 0 },
  };
  const self = {
    at(atMs: number, more: Partial<LedgerRow>) {
      ledger.push(committed(atMs, (row = { ...row, ...more })));
      return self;
    },
    wants: (atMs: number, value: number) =>
      self.at(atMs, { value, version: atMs, changedVersion: atMs, dirty: true, readyMs: atMs }),
    sends: (atMs: number) =>
      self.at(atMs, {
        leaseId: `lease ${atMs}`,
        sentVersion: row.version,
        sentValue: row.value,
        sentMs: atMs,
      }),
    confirms: (atMs: number) =>
      self.at(atMs, {
        leaseId: null,
        dirty: false,
        status: "confirmed",
        confirmedVersion: row.sentVersion,
        confirmedValue: row.sentValue,
        confirmedMs: atMs,
      }),
  };
  return self.at(1, {});
}

function soundLedger(): Era["ledger"] {
  const ledger: Era["ledger"] = [];
  target(ledger, "stock", "MUG", 10).wants(2100, 8).sends(2300).confirms(2400);
  target(ledger, "stock", "PLATE", 10).wants(3150, 0).sends(3400).confirms(3500);
  target(ledger, "stock", "CUP", 10)
    .wants(3020, 50)
    .sends(3600)
    .at(3700, { leaseId: null, status: "unknown", readyMs: 6100 })
    .sends(6300)
    .confirms(6400)
    .wants(31_000, 60)
    .sends(35_200)
    .confirms(35_300);
  target(ledger, "price", "MUG", 1000).wants(20_100, 1100).sends(20_200).confirms(20_300);
  for (const sku of ["CUP", "PLATE"]) target(ledger, "price", sku, 1000);
  target(ledger, "stock", "BOWL", 4, OTHER);
  target(ledger, "price", "BOWL", 1000, OTHER);
  return ledger.sort((a, b) => a.committedMs - b.committedMs);
}

const PART_PATH = "/v4/posting/fbs/ship/package";

/** By the call that arrived at the same time. */
export const act = (atMs: number, orderId: string, step: string, more: Partial<OrderAct> = {}): OrderAct => ({
  ...{ atMs, orderId, step, account: OTHER, call: atMs },
  ...(step !== "read" && { outcome: "applied" }),
  ...more,
});

export const partCall = (atMs: number, more: Partial<Call> = {}): Call =>
  call(atMs, { account: OTHER, path: PART_PATH, text: "a part of 7", ...more });

function soundRequests(): { asks: Ask[]; requests: StoredRequest[] } {
  const stories: [atMs: number, Omit<Wish, "account">, StoredRequest["state"]][] = [
    [40_000, { orderId: "7", action: "ship", part: { parcel: "P1", units: 1 } }, "done"],
    [45_000, { orderId: "7", action: "ship", part: { parcel: "P2", units: 1 } }, "done"],
    [50_000, { orderId: "8", action: "cancel", reason: "out-of-stock" }, "done"],
    [55_000, { orderId: "9", action: "ship" }, "refused"],
  ];
  return {
    asks: stories.map(([atMs, wish], index) => ({
      ...{ ...wish, account: OTHER, tenant: "other" },
      ...{ status: "done", requestId: index + 1, begunMs: atMs, doneMs: atMs },
    })),
    requests: stories.map(([atMs, wish, state], index) => ({
      ...{ ...wish, account: OTHER, id: index + 1 },
      ...{ state, code: null, requestedMs: atMs, endedMs: atMs + 4000 },
    })),
  };
}

export function soundHistory(): Evidence {
  const entry = (atMs: number, sku: string, value: number) => ({ sku, value, begunMs: atMs, doneMs: atMs });
  const ledger = soundLedger();
  const order = { account: ACCOUNT, orderId: "1" };
  const line = { ...order, sku: "MUG", ordered: 2, open: 2, shipped: 0 };
  const { asks, requests } = soundRequests();
  const bowls = (orderId: string) => ({ account: OTHER, orderId, sku: "BOWL", placedMs: 39_000 });
  const bowlLine = (orderId: string, ordered: number, open: number) => ({
    ...bowls(orderId),
    ordered,
    open,
    shipped: 0,
  });
  const rubbish = { topic: "stock", partition: 0, offset: 7 };
  const account = { marketplace: "ozon", speed: 50, rate: 1, managesContent: false } as const;
  return {
    accounts: [
      { ...account, tenant: "shop", name: ACCOUNT, bystander: true },
      { ...account, tenant: "other", name: OTHER, bystander: false },
    ],
    products: [
      { tenant: "shop", sku: "MUG", role: "traded", floorMinor: 900 },
      { tenant: "shop", sku: "CUP", role: "counted", floorMinor: 900 },
      { tenant: "shop", sku: "PLATE", role: "counted", floorMinor: 900 },
      { tenant: "other", sku: "KITE", role: "dry-run", floorMinor: 900 },
      { tenant: "other", sku: "BOWL", role: "traded", floorMinor: 900 },
    ],
    journal: {
      figures: [
        entry(0, "CUP", 10),
        entry(0, "PLATE", 10),
        entry(0, "KITE", 10),
        entry(3000, "CUP", 50),
        entry(3100, "PLATE", 0),
        entry(30_900, "CUP", 60),
      ],
      receipts: [entry(0, "MUG", 10), entry(0, "BOWL", 10)],
      stocktakes: [{ sku: "MUG", value: 10, begunMs: 8000, doneMs: 8100 }],
      prices: [
        ...["MUG", "CUP", "PLATE", "BOWL"].map((sku) => entry(0, sku, 1000)),
        entry(20_000, "MUG", 1100),
      ],
      titles: [],
      renames: [{ sku: "MUG", value: "MUG~1", begunMs: 25_000, doneMs: 25_010 }],
      asks,
      ownSales: [],
      portalShipments: [],
      recounts: [],
      addresses: ["SYNTHETIC-BUYER street 1"],
      restores: [],
      controls: [
        {
          action: "stop",
          accounts: [ACCOUNT, OTHER],
          begunMs: 30_000,
          setMs: 30_000,
          liftedMs: 35_000,
        },
      ],
      outages: [],
      undecodable: [rubbish],
      throttles: [{ account: OTHER, retryAfterMs: 5000 }],
      trespasses: [{ path: "/tenants/other/stock", status: 403 }],
      secrets: ["an-api-key"],
    },
    calls: [
      call(500, { account: OTHER, path: "/orders", status: 429, fault: "throttle" }),
      call(2310),
      call(3410),
      call(3610, { status: null, fault: "hang" }),
      call(6310),
      call(20_210, { path: "/v1/product/import/prices" }),
      call(35_210),
      partCall(40_200, { status: 500, fault: "status" }),
      partCall(43_200),
      partCall(45_200),
    ],
    acts: [
      act(40_100, "7", "read"),
      act(43_100, "7", "read"),
      act(43_200, "7", "pack-part", { shippedUnits: 1 }),
      act(45_100, "7", "read"),
      act(45_200, "7", "pack-part", { shippedUnits: 1 }),
      act(50_200, "8", "cancel"),
    ],
    refusalsInInbox: [4],
    changes: [
      change(1000, "MUG", 10, 8, { cause: "order" }),
      change(2310, "MUG", 8, 8),
      change(3410, "PLATE", 10, 0),
      change(6310, "CUP", 10, 50),
      change(20_210, "MUG", 1000, 1100, { kind: "price" }),
      change(35_210, "CUP", 50, 60),
    ],
    itemThrottles: { [ACCOUNT]: 0, [OTHER]: 0 },
    eras: [
      {
        fromMs: 0,
        untilMs: 60_000,
        ledger,
        levels: [
          committed(0, { sku: "MUG", onHand: 10 }),
          committed(3000, { sku: "CUP", onHand: 50 }),
          committed(30_900, { sku: "CUP", onHand: 60 }),
        ],
        reservations: [
          committed(2000, { key: "1", sku: "MUG", units: 2 }),
          committed(39_500, { key: "8", sku: "BOWL", units: 2 }),
        ],
        orders: [committed(2000, { ...order, status: "active" })],
        lines: [
          committed(2000, line),
          committed(39_500, bowlLine("8", 2, 2)),
          committed(51_000, bowlLine("8", 2, 0)),
        ],
        polls: [2000, 2250, 6250, 35_100].map((atMs) =>
          committed(atMs, { account: ACCOUNT, coveredMs: atMs - 50 }),
        ),
      },
    ],
    failingTargets: 0,
    texts: [{ source: "log stock-sync", text: "Could not serve the request made with [secret]" }],
    end: {
      offers: [
        { account: ACCOUNT, sku: "MUG", quantity: 8, priceMinor: 1100 },
        { account: ACCOUNT, sku: "CUP", quantity: 60, priceMinor: 1000 },
        { account: ACCOUNT, sku: "PLATE", quantity: 0, priceMinor: 1000 },
        { account: OTHER, sku: "BOWL", quantity: 4, priceMinor: 1000 },
      ],
      sales: [
        { ...order, sku: "MUG", units: 2, placedMs: 1000, state: "new" },
        { ...bowls("7"), units: 1, state: "new" },
        { ...bowls("7"), units: 2, state: "packed" },
        { ...bowls("8"), units: 2, state: "cancelled" },
        { ...bowls("9"), units: 1, state: "new" },
      ],
      requests,
      ledger: [...new Map(ledger.map((row) => [row.kind + row.sku, { ...row }])).values()],
      inventory: [
        { sku: "MUG", onHand: 10, reserved: 2 },
        { sku: "CUP", onHand: 60, reserved: 0 },
        { sku: "PLATE", onHand: 0, reserved: 0 },
        { sku: "BOWL", onHand: 10, reserved: 6 },
        { sku: "KITE", onHand: 10, reserved: 0 },
      ],
      lines: [{ ...line }, bowlLine("7", 3, 3), bowlLine("8", 2, 0), bowlLine("9", 1, 1)],
      skusInUse: [{ table: "catalog.reservations", sku: "MUG", stored: "MUG~1" }],
      setAside: [rubbish],
    },
  };
}
