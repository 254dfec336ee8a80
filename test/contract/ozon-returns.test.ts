import { ozon } from "@shelfsync/ozon";

import { shopOn } from "./support/shop";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "./support/time";

/** A shop to which buyers are sending mugs back. */
async function returnDesk(behaviour = {}, count = 1) {
  const shop = await shopOn("ozon", behaviour);
  await shop.list({ sku: "MUG" });
  const orders = await shop.buyMany("MUG", count);
  await shop.actOnAll(orders, "deliver");
  await shop.actOnAll(orders, "return");
  const posting = orders[0]!.id;
  let cursor: unknown = null;

  async function round(from = cursor) {
    shop.pass(MINUTE_MS);
    cursor = from;
    const pages = [];
    do {
      pages.push(await ozon.returnFeed(shop.connection).read({ cursor, now: shop.now() }));
      cursor = JSON.parse(JSON.stringify(pages.at(-1)!.cursor));
    } while (pages.at(-1)!.more);
    return {
      returns: pages.flatMap((page) => page.returns),
      unclear: pages.flatMap((page) => page.unclear ?? []),
      settledIds: pages.flatMap((page) => page.settledIds ?? []),
    };
  }

  return {
    shop,
    posting,
    round,
    setState: (state: string, group?: string) =>
      shop.control("POST", "accounts/shop/actions/set-return-state", { posting, state, group }),
    answer: (path: string, body: unknown) => shop.fault("status", { path, status: 200, count: 1, body }),
  };
}

describe.each(["fbs", "rfbs"])("under %s", (scheme) => {
  test("short pages of ids that a float would round are all read", async () => {
    const { round } = await returnDesk({ scheme, largeIds: true, shortPages: true }, 600);
    const { returns } = await round();
    expect(returns).toHaveLength(600);
    expect(new Set(returns.map((item) => item.returnId)).size).toBe(600);
    expect(returns[0]).toMatchObject({ lineId: expect.stringMatching(/^\d{19}$/), quantity: 1 });
  });

  test("a request counts once the goods are on their way, even if that is found after a long outage", async () => {
    const { shop, posting, round, setState } = await returnDesk({ scheme });
    await setState("OnSellerApproval", "new");
    expect(await round()).toMatchObject({ returns: [], unclear: [] });
    shop.pass(10 * DAY_MS);
    await round();
    await setState("MovingToSeller", "delivering");
    shop.pass(70 * DAY_MS);
    expect((await round()).returns[0]).toMatchObject({ orderId: posting });
  });

  test("an unknown state goes to a person, and is settled when the buyer keeps the goods", async () => {
    const { round, setState } = await returnDesk({ scheme });
    await setState("Teleported", "orbit");
    const { returns, unclear } = await round();
    expect({ returns, unclear }).toMatchObject({ returns: [], unclear: [{ code: "unknown-state" }] });
    await setState("PartialCompensationReturned", "approved");
    expect(await round()).toMatchObject({
      returns: [],
      settledIds: expect.arrayContaining([unclear[0]?.id]),
    });
  });
});

test("a renumbered return keeps its first id, FBO is none of ours, and an odd row spoils no other", async () => {
  const { round, answer } = await returnDesk();
  const row = {
    posting_number: "1-1-1",
    product: { sku: 7, quantity: 3 },
    visual: { status: { sys_name: "MovingToSeller" } },
  };
  const returns = [
    { ...row, id: 1, source_id: 0 },
    { ...row, id: 9, source_id: 2 },
    { ...row, id: 3, schema: "Fbo" },
    { ...row, id: 4, posting_number: "" },
  ];
  await answer("/v1/returns/list", { returns, has_next: false });
  expect(await round()).toMatchObject({
    returns: ["1", "2"].map((returnId) => ({ returnId, orderId: "1-1-1", lineId: "7", quantity: 3 })),
    unclear: [{ id: "4", code: "unreadable", offerIds: [] }],
    settledIds: expect.arrayContaining(["3"]),
  });
});

test("an rFBS list that is one object is read", async () => {
  const { round, answer } = await returnDesk({ scheme: "rfbs" });
  const returns = {
    return_id: 5,
    posting_number: "1-1-1",
    product: { sku: 7 },
    state: { group_state: "Checkout" },
  };
  await answer("/rfbs/list", { returns });
  await answer("/rfbs/list", { returns: {} });
  expect(await round()).toMatchObject({ returns: [{ returnId: "rfbs-5", quantity: 1 }], unclear: [] });
});

test.each([
  ["is refused", 403, { code: 7, message: "Api-Key is missing a required role for a method" }, "7"],
  ["is down", 500, { code: 13, message: "Internal error" }, "13"],
  ["cannot be read", 200, "<html>", expect.any(String)],
])("an rFBS list that %s is shown until it works, and FBS returns go on", async (_, status, body, code) => {
  const { shop, round } = await returnDesk();
  await shop.fault("status", { path: "/rfbs/list", status, count: 2, body });
  await round();
  const { returns, unclear } = await round();
  expect({ returns, unclear }).toMatchObject({
    returns: [{ quantity: 1 }],
    unclear: [{ id: "rfbs-list", code }],
  });
  expect((await round()).settledIds).toContain(unclear[0]?.id);
});

test.each(["fbs", "rfbs"])(
  "a stored cursor with a numeric id and no rFBS part is read (%s)",
  async (scheme) => {
    const { shop, round } = await returnDesk({ scheme });
    const nowMs = shop.now().getTime();
    for (const page of [undefined, { toMs: nowMs, lastId: 7 }])
      expect((await round({ fromMs: nowMs - HOUR_MS, page })).returns).toHaveLength(1);
  },
);
