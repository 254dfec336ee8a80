import { wildberries } from "@shelfsync/wildberries";

import { priceCases } from "./support/price-cases";
import { type PriceDesk, priceDesk, rub } from "./support/price-desk";
import { HOUR_MS, MINUTE_MS, shopOn, skus } from "./support/shop";
import { act, editReplies } from "./support/wildberries";

const UPLOAD = "/api/v2/upload/task";
const TASK = "/api/v2/history/tasks";
const ITEMS = "/api/v2/history/goods/task";
const READ = "/api/v2/list/goods/filter";

const open = (behaviour = {}) => priceDesk("wildberries", wildberries, behaviour);

function refuseUploads(desk: PriceDesk, status: number, errorText: string, count = 1) {
  return desk.shop.fault("status", {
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
    const desk = await open(behaviour);
    await desk.edit("OVEN", { discountPercent: 15 });
    expect(await desk.live("OVEN")).toMatchObject({ ...rub(1104_15, 1299_00), mixed: false });
    expect(await desk.statuses(desk.write("OVEN", rub(1299_00), 1104_15))).toEqual(["confirmed"]);
    expect(await desk.shop.control("GET", "offers?sku=OVEN")).toMatchObject([
      { priceMinor: 1529_00, discountPercent: 15, buyerPriceMinor: 1299_65 },
    ]);
  });

  test("an upload that is repeated while its task runs is settled by that task", async () => {
    const desk = await open({ ...behaviour, taskSettleMs: 20 * MINUTE_MS });
    const writes = [desk.write("OVEN", rub(799_00)), desk.write("PAN", rub(1199_00))];
    await desk.send(...writes);
    const verdict = (await desk.send(...writes)).get(desk.target("PAN"));
    expect((await desk.shop.calls(UPLOAD)).map((call) => call.status)).toEqual([200, 208]);
    desk.shop.pass(20 * MINUTE_MS);
    const verdicts = await desk.settleAfresh(verdict, ...writes);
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
    const desk = await open({ tokenType: "base" });
    const writes = ["OVEN", "PAN"].map((sku) => desk.write(sku, rub(1199_00)));
    expect(await desk.statuses(...writes)).toEqual(["confirmed", "confirmed"]);
    expect(await desk.paths()).toEqual([READ, UPLOAD, TASK]);
  });

  test.each(["null", "error", "error-in-200", "status-1"])(
    "an unfinished task (%s) stays pending, across a restart",
    async (unfinishedTask) => {
      const desk = await open({ unfinishedTask, taskSettleMs: MINUTE_MS });
      const write = desk.write("OVEN", rub(1199_00));
      const verdict = (await desk.send(write)).get(write.target);
      expect(await desk.settleAfresh(verdict, write)).toEqual(new Map());
      desk.shop.pass(MINUTE_MS);
      expect((await desk.settleAfresh(verdict, write)).get(write.target)).toEqual({ status: "confirmed" });
    },
  );

  test.each(["null", "error", "error-in-200", "status-1"])(
    "a forgotten task (%s) stays pending, and its price can go again after the deadline",
    async (unfinishedTask) => {
      const desk = await open({ unfinishedTask, taskFate: "forgotten" });
      const write = desk.write("OVEN", rub(1199_00));
      expect(await desk.statuses(write)).toEqual(["pending"]);
      desk.shop.pass(desk.writer.tickets!.deadlineMs);
      await desk.configure({ behaviour: { taskFate: "settled" } });
      expect(await desk.statuses(write)).toEqual(["confirmed"]);
    },
  );

  test("a cancelled task is deferred", async () => {
    const desk = await open({ taskFate: "cancelled" });
    expect(await desk.deliver(desk.write("OVEN", rub(1199_00)))).toMatchObject([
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
      const desk = await open();
      await desk.edit("OVEN", { clearance: true });
      expect(
        await desk.deliver(desk.write("OVEN", rub(1199_00)), desk.write("PAN", rub(minor))),
      ).toMatchObject([{ status: "rejected", code: expect.stringContaining("Sale") }, { status }]);
      expect(await desk.paths()).toEqual([READ, UPLOAD, TASK, ITEMS]);
    },
  );

  test("a fall of over half is refused, not quarantined, and the old price stays", async () => {
    const desk = await open();
    expect(await desk.deliver(desk.write("OVEN", rub(129_00)))).toMatchObject([
      { status: "rejected", code: expect.stringContaining("gradually") },
    ]);
    expect(await desk.reader.quarantined()).toEqual(new Set());
    expect(await desk.live("OVEN")).toMatchObject(rub(1299_00));
  });

  test.each([[["OVEN"]], [["OVEN", "PAN"]]])(
    "an edited card waits out its half hour, sent as %j",
    async (sent) => {
      const desk = await open();
      await desk.edit("OVEN", { justEdited: true });
      const writes = sent.map((sku) => desk.write(sku, rub(1199_00)));
      expect((await desk.deliver(...writes))[0]).toMatchObject({
        status: "deferred",
        overdueAfterMs: 35 * MINUTE_MS,
      });
      desk.shop.pass(30 * MINUTE_MS);
      expect((await desk.statuses(...writes))[0]).toBe("confirmed");
    },
  );

  test("a size's row that cannot be read keeps its card from being confirmed by another", async () => {
    const desk = await open();
    editReplies(desk.shop, /goods\/task/, ({ data }) => {
      data.historyGoods = [{ ...data.historyGoods[0], status: 2 }, { status: 3 }];
    });
    expect(await desk.statuses(desk.write("OVEN", rub(129_00)))).toEqual(["unknown"]);
  });

  test("a stored ticket without the error's text is still settled", async () => {
    const desk = await open();
    const write = desk.write("OVEN", rub(1299_00));
    const verdicts = await desk.settleAfresh({ status: "pending", ticket: '{"kind":"unchanged"}' }, write);
    expect([...verdicts.values()]).toEqual([{ status: "confirmed" }]);
  });

  test("an item's unfamiliar error is rejected in its own words", async () => {
    const desk = await open();
    await desk.edit("OVEN", { refusePrice: "Not today" });
    expect(await desk.deliver(desk.write("OVEN", rub(1199_00)))).toMatchObject([
      { status: "rejected", code: "Not today" },
    ]);
  });

  test.each(["succeed", "fail", "dropped"])(
    "a card that had its price is confirmed (%s)",
    async (unchangedItems) => {
      const desk = await open({ unchangedItems });
      const writes = [desk.write("OVEN", rub(1299_00)), desk.write("PAN", rub(1199_00))];
      expect(await desk.statuses(...writes)).toEqual(["confirmed", "confirmed"]);
    },
  );
});

describe("uploads that change nothing", () => {
  test("a price that is already set is confirmed by a read-back, unless it has changed by then", async () => {
    const desk = await open();
    const write = desk.write("OVEN", rub(1299_00));
    expect(await desk.statuses(write)).toEqual(["confirmed"]);
    expect(await desk.paths()).toEqual([READ, UPLOAD, READ]);

    const verdict = (await desk.send(write)).get(write.target);
    await desk.edit("OVEN", { priceMinor: 129_00 });
    expect((await desk.settleAfresh(verdict, write)).get(write.target)?.status).toBe("unknown");
  });

  test("a wrong id is told from a price that is already set", async () => {
    const desk = await open();
    const [wrong, set] = [desk.write("999999", rub(1299_00)), desk.write("OVEN", rub(1299_00))];
    expect(await desk.deliver(wrong)).toMatchObject([{ status: "deferred", code: "card-not-found" }]);
    expect(await desk.paths()).toEqual([READ]);
    expect(await desk.statuses(wrong, set)).toEqual(["deferred", "confirmed"]);
  });

  test("an old task does not confirm a price that has changed since; it goes with the next change", async () => {
    const desk = await open({ duplicateUploads: "always" });
    const usual = desk.write("OVEN", rub(1500_00));
    await desk.deliver(usual);
    await desk.deliver(desk.write("OVEN", rub(1099_00)));
    desk.shop.pass(HOUR_MS);
    expect(await desk.deliver(usual)).toMatchObject([{ status: "deferred", code: "duplicate-upload" }]);
    expect(await desk.statuses(usual, desk.write("PAN", rub(1199_00)))).toEqual(["confirmed", "confirmed"]);
    expect(await desk.live("OVEN")).toMatchObject(rub(1500_00));
  });

  test("a promotion ends although its last upload repeats an old one", async () => {
    const desk = await open({ duplicateUploads: "always" });
    for (const minor of [1500_00, 1099_00, 1500_00]) {
      const writes = ["OVEN", "PAN"].map((sku) => desk.write(sku, rub(minor)));
      expect(await desk.statuses(...writes)).toEqual(["confirmed", "confirmed"]);
      expect(await desk.live("PAN")).toMatchObject(rub(minor));
    }
  });
});

describe("refused uploads", () => {
  test("an nmID in any other spelling is rejected alone", async () => {
    const desk = await open();
    const nmId = desk.target("OVEN");
    const writes = [`0${nmId}`, `${nmId}.0`, `${nmId} `, "1e3", "-1", nmId].map((id) =>
      desk.write(id, rub(1199_00)),
    );
    expect(await desk.statuses(...writes)).toEqual([...Array(5).fill("rejected"), "confirmed"]);
  });

  test.each([400, 200])("a bad item that a %i does not name is found by halving", async (status) => {
    const desk = await open();
    await desk.list(...skus(4).map((sku) => ({ sku })));
    await refuseUploads(desk, status, "Invalid price value", 3);
    const statuses = await desk.statuses(...skus(4).map((sku) => desk.write(sku, rub(1199_00))));
    expect(statuses).toEqual(["rejected", "confirmed", "confirmed", "confirmed"]);
  });

  test("a 413 shrinks the batch", async () => {
    const desk = await open();
    await desk.shop.fault("status", { path: UPLOAD, status: 413, count: 1 });
    const writes = ["OVEN", "PAN"].map((sku) => desk.write(sku, rub(1199_00)));
    expect(await desk.statuses(...writes)).toEqual(["confirmed", "confirmed"]);
    expect(await desk.paths()).toEqual([READ, UPLOAD, READ, UPLOAD, TASK, READ, UPLOAD, TASK]);
  });

  test.each([
    ["RUB", "confirmed", [READ, UPLOAD, READ, UPLOAD, TASK]],
    ["KZT", "rejected", [READ, UPLOAD, READ]],
  ])("after a 409 the currency is read again, and in %s the price is %s", async (currency, status, paths) => {
    const desk = await open({ tokenType: "base" });
    await refuseUploads(desk, 409, "Switching");
    const write = desk.write("OVEN", rub(1199_00));
    expect(await desk.statuses(write)).toEqual(["deferred"]);
    editReplies(desk.shop, /goods\/filter/, ({ data }) => {
      data.listGoods[0].currencyIsoCode4217 = currency;
    });
    expect(await desk.statuses(write)).toEqual([status]);
    expect(await desk.paths()).toEqual(paths);
  });

  test.each([
    [422, "unknown"],
    [200, "unknown"],
    [400, "refused"],
  ])("an unfamiliar error in a %i is %s", async (status, kind) => {
    const desk = await open();
    await refuseUploads(desk, status, "Something odd");
    await expect(desk.send(desk.write("OVEN", rub(1199_00)))).rejects.toMatchObject({
      kind,
      message: expect.stringContaining("Something odd"),
    });
  });
});

describe("promotions", () => {
  /** The SKUs whose difference from 1,299 a promotion explains. */
  async function promoted(desk: PriceDesk): Promise<Record<string, string>> {
    const live = await desk.reader.read(["OVEN", "PAN"].map(desk.target));
    const differences = [...live].map(([target, shown]) => ({ target, shown, wanted: rub(1299_00) }));
    const names = await desk.reader.promoted!(differences, desk.shop.now());
    return Object.fromEntries(
      [...names].map(([target, name]) => [target === desk.target("OVEN") ? "OVEN" : "PAN", name]),
    );
  }
  const start = (desk: PriceDesk, fields = {}) =>
    act<{ id: number }>(desk.shop, "start-promotion", {
      name: "Winter",
      skus: ["OVEN"],
      discountPercent: 40,
      ...fields,
    });

  test("a regular one explains its own cards until it ends", async () => {
    const desk = await open();
    const { id } = await start(desk, { startsAt: desk.shop.ago(-HOUR_MS) });
    await desk.edit("PAN", { discountPercent: 40 });
    expect(await promoted(desk)).toEqual({ OVEN: "Winter" });
    await act(desk.shop, "end-promotion", { id });
    expect(await promoted(desk)).toEqual({});
  });

  test("an auto one explains a deeper discount on our price, and no other price", async () => {
    const desk = await open();
    await start(desk, { type: "auto" });
    await desk.edit("PAN", { priceMinor: 129_00 });
    expect(await promoted(desk)).toEqual({ OVEN: "Winter" });
    expect(await desk.shop.calls("nomenclatures")).toEqual([]);
  });

  test("an auto one explains a deeper discount than the seller's own", async () => {
    const desk = await open();
    await desk.edit("OVEN", { priceMinor: 2598_00, discountPercent: 50 });
    await start(desk, { type: "auto", discountPercent: 60 });
    expect(await promoted(desk)).toEqual({ OVEN: "Winter" });
  });

  test("an auto one that has not begun, or has none of the seller's cards, explains nothing", async () => {
    const desk = await open();
    await start(desk, { type: "auto", skus: [] });
    await start(desk, { type: "auto", startsAt: desk.shop.ago(-HOUR_MS) });
    expect(await promoted(desk)).toEqual({});
  });

  test("a plain base token asks once an hour", async () => {
    const desk = await open({ tokenType: "base" });
    await start(desk);
    expect([await promoted(desk), await promoted(desk)]).toEqual([{ OVEN: "Winter" }, { OVEN: "Winter" }]);
    expect(await desk.shop.calls("calendar")).toHaveLength(1);
  });

  test("no call is made unless a price is lower than ours, and a failed one does not mean no promotion", async () => {
    const desk = await open();
    await desk.shop.fault("status", { path: "calendar", status: 200, body: { errorText: "Oops" } });
    await desk.edit("PAN", { priceMinor: 1500_00 });
    expect(await promoted(desk)).toEqual({});
    await start(desk);
    await expect(promoted(desk)).rejects.toMatchObject({ kind: "unknown" });
  });
});

describe("reading", () => {
  test("an error inside a 200 is not an empty list", async () => {
    const desk = await open();
    const body = { data: { listGoods: [], quarantineGoods: [] }, error: true, errorText: "Oops" };
    await desk.shop.fault("status", { status: 200, body });
    await expect(desk.live("OVEN")).rejects.toMatchObject({ kind: "unknown" });
    await expect(desk.reader.quarantined()).rejects.toMatchObject({ kind: "unknown" });
  });

  test("sizes with prices of their own read as mixed, at the cheapest, until the card is priced", async () => {
    const desk = await open();
    await desk.list(...["M", "L"].map((sku) => ({ sku, card: "COAT", editableSizePrice: true })));
    expect(await desk.live("M")).toEqual({ ...rub(1299_00), mixed: false });
    await desk.edit("L", { priceMinor: 999_00 });
    expect(await desk.live("M")).toEqual({ ...rub(999_00), mixed: true });
    expect(await desk.statuses(desk.write("M", rub(1299_00), 999_00))).toEqual(["confirmed"]);
    expect(await desk.live("L")).toEqual({ ...rub(1299_00), mixed: false });
  });
});
