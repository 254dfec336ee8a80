import { wildberries } from "@shelfsync/wildberries";

import { priceCases } from "./support/price-cases";
import { type PriceLane, priceLane, rub } from "./support/price-lane";
import { editReplies } from "./support/replies";
import { shopOn, skus } from "./support/shop";
import { HOUR_MS, MINUTE_MS } from "./support/time";
import { act } from "./support/wildberries";

const UPLOAD = "/api/v2/upload/task";
const TASK = "/api/v2/history/tasks";
const ITEMS = "/api/v2/history/goods/task";
const READ = "/api/v2/list/goods/filter";

const open = (behaviour = {}) => priceLane("wildberries", wildberries, behaviour);

function refuseUploads(lane: PriceLane, status: number, errorText: string, count = 1) {
  return lane.shop.fault("status", {
    path: UPLOAD,
    status,
    count,
    body: { data: null, error: true, errorText },
  });
}

describe.each([
  { tokenType: "personal", omittedDiscount: "kept", duplicateUploads: "while-pending" },
  { tokenType: "base", omittedDiscount: "cleared", duplicateUploads: "always" },
])("with %j", (behaviour) => {
  priceCases(() => open(behaviour), {
    writePath: UPLOAD,
    quarantinedMinor: 799_00,
    unknownTarget: "deferred",
  });

  test("the seller's own discount shows in a read, and does not stack on our price", async () => {
    const lane = await open(behaviour);
    await lane.edit("OVEN", { discountPercent: 15 });
    expect(await lane.live("OVEN")).toMatchObject({ ...rub(1104_15, 1299_00), mixed: false });
    expect(await lane.statuses(lane.write("OVEN", rub(1299_00), 1104_15))).toEqual(["confirmed"]);
    expect(await lane.shop.control("GET", "offers?sku=OVEN")).toMatchObject([
      { priceMinor: 1529_00, discountPercent: 15, buyerPriceMinor: 1299_65 },
    ]);
  });

  test("an upload that is repeated while its task runs is settled by that task", async () => {
    const lane = await open({ ...behaviour, taskSettleMs: 20 * MINUTE_MS });
    const writes = [lane.write("OVEN", rub(799_00)), lane.write("PAN", rub(1199_00))];
    await lane.send(...writes);
    const verdict = (await lane.send(...writes)).get(lane.target("PAN"));
    expect((await lane.shop.calls(UPLOAD)).map((call) => call.status)).toEqual([200, 208]);
    lane.shop.pass(20 * MINUTE_MS);
    const verdicts = await lane.settleAfresh(verdict, ...writes);
    expect(writes.map((write) => verdicts.get(write.target)?.status)).toEqual(["quarantined", "confirmed"]);
  });
});

test("a token without the prices category still sets stock", async () => {
  const { connection } = await shopOn("wildberries", { scopes: ["content", "marketplace"] });
  const refusal = expect.objectContaining({ kind: "account", code: "missing-scope" });
  expect(() => wildberries.priceWriter(connection)).toThrow(refusal);
  expect(() => wildberries.priceReader(connection)).toThrow(refusal);
  expect(() => wildberries.stockWriter(connection)).not.toThrow();
});

describe("tasks", () => {
  test("a plain base token delivers a batch in three calls", async () => {
    const lane = await open({ tokenType: "base" });
    const writes = ["OVEN", "PAN"].map((sku) => lane.write(sku, rub(1199_00)));
    expect(await lane.statuses(...writes)).toEqual(["confirmed", "confirmed"]);
    expect(await lane.paths()).toEqual([READ, UPLOAD, TASK]);
  });

  test.each(["null", "error", "error-in-200", "status-1"])(
    "an unfinished task (%s) stays pending, across a restart",
    async (unfinishedTask) => {
      const lane = await open({ unfinishedTask, taskSettleMs: MINUTE_MS });
      const write = lane.write("OVEN", rub(1199_00));
      const verdict = (await lane.send(write)).get(write.target);
      expect(await lane.settleAfresh(verdict, write)).toEqual(new Map());
      lane.shop.pass(MINUTE_MS);
      expect((await lane.settleAfresh(verdict, write)).get(write.target)).toEqual({ status: "confirmed" });
    },
  );

  test.each(["null", "error", "error-in-200", "status-1"])(
    "a forgotten task (%s) stays pending, and its price can go again after the deadline",
    async (unfinishedTask) => {
      const lane = await open({ unfinishedTask, taskFate: "forgotten" });
      const write = lane.write("OVEN", rub(1199_00));
      expect(await lane.statuses(write)).toEqual(["pending"]);
      lane.shop.pass(lane.writer.tickets!.deadlineMs);
      await lane.configure({ behaviour: { taskFate: "settled" } });
      expect(await lane.statuses(write)).toEqual(["confirmed"]);
    },
  );

  test("a cancelled task is deferred", async () => {
    const lane = await open({ taskFate: "cancelled" });
    expect(await lane.deliver(lane.write("OVEN", rub(1199_00)))).toMatchObject([
      { status: "deferred", code: "task-cancelled" },
    ]);
  });

  test.each([
    [1199_00, "confirmed"],
    [799_00, "quarantined"],
    [129_00, "rejected"],
  ])(
    "a card in clearance is rejected beside one at %i that is %s, with no read-back",
    async (minor, status) => {
      const lane = await open();
      await lane.edit("OVEN", { clearance: true });
      expect(
        await lane.deliver(lane.write("OVEN", rub(1199_00)), lane.write("PAN", rub(minor))),
      ).toMatchObject([{ status: "rejected", code: expect.stringContaining("Sale") }, { status }]);
      expect(await lane.paths()).toEqual([READ, UPLOAD, TASK, ITEMS]);
    },
  );

  test("a fall of over half is refused, not quarantined, and the old price stays", async () => {
    const lane = await open();
    expect(await lane.deliver(lane.write("OVEN", rub(129_00)))).toMatchObject([
      { status: "rejected", code: expect.stringContaining("gradually") },
    ]);
    expect(await lane.reader.quarantined()).toEqual(new Set());
    expect(await lane.live("OVEN")).toMatchObject(rub(1299_00));
  });

  test.each([[["OVEN"]], [["OVEN", "PAN"]]])(
    "an edited card waits out its half hour, sent as %j",
    async (sent) => {
      const lane = await open();
      await lane.edit("OVEN", { justEdited: true });
      const writes = sent.map((sku) => lane.write(sku, rub(1199_00)));
      expect((await lane.deliver(...writes))[0]).toMatchObject({
        status: "deferred",
        overdueAfterMs: 35 * MINUTE_MS,
      });
      lane.shop.pass(30 * MINUTE_MS);
      expect((await lane.statuses(...writes))[0]).toBe("confirmed");
    },
  );

  test("a size's row that cannot be read keeps its card from being confirmed by another", async () => {
    const lane = await open();
    editReplies(lane.shop, /goods\/task/, ({ data }) => {
      data.historyGoods = [{ ...data.historyGoods[0], status: 2 }, { status: 3 }];
    });
    expect(await lane.statuses(lane.write("OVEN", rub(129_00)))).toEqual(["unknown"]);
  });

  test("a stored ticket without the error's text is still settled", async () => {
    const lane = await open();
    const write = lane.write("OVEN", rub(1299_00));
    const verdicts = await lane.settleAfresh({ status: "pending", ticket: '{"kind":"unchanged"}' }, write);
    expect([...verdicts.values()]).toEqual([{ status: "confirmed" }]);
  });

  test("an item's unfamiliar error is rejected in its own words", async () => {
    const lane = await open();
    await lane.edit("OVEN", { refusePrice: "Not today" });
    expect(await lane.deliver(lane.write("OVEN", rub(1199_00)))).toMatchObject([
      { status: "rejected", code: "Not today" },
    ]);
  });

  test.each(["succeed", "fail", "dropped"])(
    "a card that had its price is confirmed (%s)",
    async (unchangedItems) => {
      const lane = await open({ unchangedItems });
      const writes = [lane.write("OVEN", rub(1299_00)), lane.write("PAN", rub(1199_00))];
      expect(await lane.statuses(...writes)).toEqual(["confirmed", "confirmed"]);
    },
  );
});

describe("uploads that change nothing", () => {
  test("a price that is already set is confirmed by a read-back, unless it has changed by then", async () => {
    const lane = await open();
    const write = lane.write("OVEN", rub(1299_00));
    expect(await lane.statuses(write)).toEqual(["confirmed"]);
    expect(await lane.paths()).toEqual([READ, UPLOAD, READ]);

    const verdict = (await lane.send(write)).get(write.target);
    await lane.edit("OVEN", { priceMinor: 129_00 });
    expect((await lane.settleAfresh(verdict, write)).get(write.target)?.status).toBe("unknown");
  });

  test("a wrong id is told from a price that is already set", async () => {
    const lane = await open();
    const [wrong, set] = [lane.write("999999", rub(1299_00)), lane.write("OVEN", rub(1299_00))];
    expect(await lane.deliver(wrong)).toMatchObject([{ status: "deferred", code: "card-not-found" }]);
    expect(await lane.paths()).toEqual([READ]);
    expect(await lane.statuses(wrong, set)).toEqual(["deferred", "confirmed"]);
  });

  test("an old task does not confirm a price that has changed since; it goes with the next change", async () => {
    const lane = await open({ duplicateUploads: "always" });
    const usual = lane.write("OVEN", rub(1500_00));
    await lane.deliver(usual);
    await lane.deliver(lane.write("OVEN", rub(1099_00)));
    lane.shop.pass(HOUR_MS);
    expect(await lane.deliver(usual)).toMatchObject([{ status: "deferred", code: "duplicate-upload" }]);
    expect(await lane.statuses(usual, lane.write("PAN", rub(1199_00)))).toEqual(["confirmed", "confirmed"]);
    expect(await lane.live("OVEN")).toMatchObject(rub(1500_00));
  });

  test("a promotion ends although its last upload repeats an old one", async () => {
    const lane = await open({ duplicateUploads: "always" });
    for (const minor of [1500_00, 1099_00, 1500_00]) {
      const writes = ["OVEN", "PAN"].map((sku) => lane.write(sku, rub(minor)));
      expect(await lane.statuses(...writes)).toEqual(["confirmed", "confirmed"]);
      expect(await lane.live("PAN")).toMatchObject(rub(minor));
    }
  });
});

describe("refused uploads", () => {
  test("an nmID in any other spelling is rejected alone", async () => {
    const lane = await open();
    const nmId = lane.target("OVEN");
    const writes = [`0${nmId}`, `${nmId}.0`, `${nmId} `, "1e3", "-1", nmId].map((id) =>
      lane.write(id, rub(1199_00)),
    );
    expect(await lane.statuses(...writes)).toEqual([...Array(5).fill("rejected"), "confirmed"]);
  });

  test.each([400, 200])("a bad item that a %i does not name is found by halving", async (status) => {
    const lane = await open();
    await lane.list(...skus(4).map((sku) => ({ sku })));
    await refuseUploads(lane, status, "Invalid price value", 3);
    const statuses = await lane.statuses(...skus(4).map((sku) => lane.write(sku, rub(1199_00))));
    expect(statuses).toEqual(["rejected", "confirmed", "confirmed", "confirmed"]);
  });

  test("a 413 shrinks the batch", async () => {
    const lane = await open();
    await lane.shop.fault("status", { path: UPLOAD, status: 413, count: 1 });
    const writes = ["OVEN", "PAN"].map((sku) => lane.write(sku, rub(1199_00)));
    expect(await lane.statuses(...writes)).toEqual(["confirmed", "confirmed"]);
    expect(await lane.paths()).toEqual([READ, UPLOAD, READ, UPLOAD, TASK, READ, UPLOAD, TASK]);
  });

  test.each([
    ["RUB", "confirmed", [READ, UPLOAD, READ, UPLOAD, TASK]],
    ["KZT", "rejected", [READ, UPLOAD, READ]],
  ])("after a 409 the currency is read again, and in %s the price is %s", async (currency, status, paths) => {
    const lane = await open({ tokenType: "base" });
    await refuseUploads(lane, 409, "Switching");
    const write = lane.write("OVEN", rub(1199_00));
    expect(await lane.statuses(write)).toEqual(["deferred"]);
    editReplies(lane.shop, /goods\/filter/, ({ data }) => {
      data.listGoods[0].currencyIsoCode4217 = currency;
    });
    expect(await lane.statuses(write)).toEqual([status]);
    expect(await lane.paths()).toEqual(paths);
  });

  test.each([
    [422, "unknown"],
    [200, "unknown"],
    [400, "refused"],
  ])("an unfamiliar error in a %i is %s", async (status, kind) => {
    const lane = await open();
    await refuseUploads(lane, status, "Something odd");
    await expect(lane.send(lane.write("OVEN", rub(1199_00)))).rejects.toMatchObject({
      kind,
      message: expect.stringContaining("Something odd"),
    });
  });
});

describe("promotions", () => {
  /** The SKUs whose difference from 1,299 a promotion explains. */
  async function promoted(lane: PriceLane): Promise<Record<string, string>> {
    const live = await lane.reader.read(["OVEN", "PAN"].map(lane.target));
    const differences = [...live].map(([target, shown]) => ({ target, shown, wanted: rub(1299_00) }));
    const names = await lane.reader.promoted!(differences, lane.shop.now());
    return Object.fromEntries(
      [...names].map(([target, name]) => [target === lane.target("OVEN") ? "OVEN" : "PAN", name]),
    );
  }
  const start = (lane: PriceLane, fields = {}) =>
    act<{ id: number }>(lane.shop, "start-promotion", {
      name: "Winter",
      skus: ["OVEN"],
      discountPercent: 40,
      ...fields,
    });

  test("a regular one explains its own cards until it ends", async () => {
    const lane = await open();
    const { id } = await start(lane, { startsAt: lane.shop.ago(-HOUR_MS) });
    await lane.edit("PAN", { discountPercent: 40 });
    expect(await promoted(lane)).toEqual({ OVEN: "Winter" });
    await act(lane.shop, "end-promotion", { id });
    expect(await promoted(lane)).toEqual({});
  });

  test("an auto one explains a deeper discount on our price, and no other price", async () => {
    const lane = await open();
    await start(lane, { type: "auto" });
    await lane.edit("PAN", { priceMinor: 129_00 });
    expect(await promoted(lane)).toEqual({ OVEN: "Winter" });
    expect(await lane.shop.calls("nomenclatures")).toEqual([]);
  });

  test("an auto one explains a deeper discount than the seller's own", async () => {
    const lane = await open();
    await lane.edit("OVEN", { priceMinor: 2598_00, discountPercent: 50 });
    await start(lane, { type: "auto", discountPercent: 60 });
    expect(await promoted(lane)).toEqual({ OVEN: "Winter" });
  });

  test("an auto one that has not begun, or has none of the seller's cards, explains nothing", async () => {
    const lane = await open();
    await start(lane, { type: "auto", skus: [] });
    await start(lane, { type: "auto", startsAt: lane.shop.ago(-HOUR_MS) });
    expect(await promoted(lane)).toEqual({});
  });

  test("a plain base token asks once an hour", async () => {
    const lane = await open({ tokenType: "base" });
    await start(lane);
    expect([await promoted(lane), await promoted(lane)]).toEqual([{ OVEN: "Winter" }, { OVEN: "Winter" }]);
    expect(await lane.shop.calls("calendar")).toHaveLength(1);
  });

  test("no call is made unless a price is lower than ours, and a failed one does not mean no promotion", async () => {
    const lane = await open();
    await lane.shop.fault("status", { path: "calendar", status: 200, body: { errorText: "Oops" } });
    await lane.edit("PAN", { priceMinor: 1500_00 });
    expect(await promoted(lane)).toEqual({});
    await start(lane);
    await expect(promoted(lane)).rejects.toMatchObject({ kind: "unknown" });
  });
});

describe("reading", () => {
  test("an error inside a 200 is not an empty list", async () => {
    const lane = await open();
    const body = { data: { listGoods: [], quarantineGoods: [] }, error: true, errorText: "Oops" };
    await lane.shop.fault("status", { status: 200, body });
    await expect(lane.live("OVEN")).rejects.toMatchObject({ kind: "unknown" });
    await expect(lane.reader.quarantined()).rejects.toMatchObject({ kind: "unknown" });
  });

  test("sizes with prices of their own read as mixed, at the cheapest, until the card is priced", async () => {
    const lane = await open();
    await lane.list(...["M", "L"].map((sku) => ({ sku, card: "COAT", editableSizePrice: true })));
    expect(await lane.live("M")).toEqual({ ...rub(1299_00), mixed: false });
    await lane.edit("L", { priceMinor: 999_00 });
    expect(await lane.live("M")).toEqual({ ...rub(999_00), mixed: true });
    expect(await lane.statuses(lane.write("M", rub(1299_00), 999_00))).toEqual(["confirmed"]);
    expect(await lane.live("L")).toEqual({ ...rub(1299_00), mixed: false });
  });
});
