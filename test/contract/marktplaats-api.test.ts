import { marktplaats } from "@shelfsync/marktplaats";
import { VendorError, type VendorRequest } from "@shelfsync/ports";

import { adDesk, eur, priced, stock } from "./support/marktplaats";
import { skus } from "./support/shop";
import { DAY_MS, MINUTE_MS } from "./support/time";

const CONFIRMED = { status: "confirmed" };

describe("connecting", () => {
  test.each(["rotating", "single-use", "stable"])(
    "%s refresh tokens keep an account going",
    async (refreshTokens) => {
      const lane = await adDesk({ refreshTokens });
      for (let round = 0; round < 4; round++) {
        expect(await lane.identify()).toEqual({ sellerId: lane.account.sellerId });
        lane.pass(6 * MINUTE_MS);
      }
      expect((await lane.calls("oauth")).map((call) => call.status)).toEqual([200, 200, 200, 200]);
    },
  );

  test("bad, weak, idle and revoked credentials need a person", async () => {
    const lane = await adDesk();
    const credentials = { ...lane.account.credentials, via: "sftp" };
    expect(() => marktplaats.directory({ ...lane.connection, credentials })).toThrow(/via is/);
    await lane.identify();
    lane.pass(61 * DAY_MS);
    await expect(lane.identify()).rejects.toMatchObject({ kind: "account", code: "invalid_grant" });

    await expect((await adDesk({ readOnly: true })).identify()).rejects.toMatchObject({
      code: "missing-scope",
    });
    const revoked = await adDesk({ feedAccess: false });
    await revoked.identify();
    await revoked.control("POST", "accounts/shop/revoke");
    await expect(revoked.setStock("OVEN", 0)).rejects.toMatchObject({ kind: "account", code: "1008" });
  });

  test("a token that is refused early is renewed once, and the write goes through", async () => {
    const lane = await adDesk();
    await lane.fault("status", { method: "PUT", status: 401, body: [{ code: 1007 }], count: 1 });
    expect(await lane.setStock("OVEN", 0)).toEqual(CONFIRMED);
    expect(await lane.calls("oauth")).toHaveLength(2);
  });

  test.each(["all", "running"])(
    "paused and hand-made ads are listed when a plain list has %s",
    async (unfilteredList) => {
      const lane = await adDesk({ unfilteredList, shortPages: true });
      const [handMade] = await lane.list(
        { sku: "HAND", vendorId: null },
        { sku: "ad:7" },
        { sku: "GONE", archived: true },
        { sku: "NEW", quantity: 1, hold: "DOMAIN_PENDING" },
        ...skus(60).map((sku) => ({ sku })),
      );
      const offers = await lane.offers();
      expect(offers.map((offer) => offer.offerId).sort()).toEqual(
        ["OVEN", "PAN", "NEW", handMade!.ids.offerId, "vendor:ad:7", ...skus(60)].sort(),
      );
      expect(offers).toContainEqual({
        offerId: "vendor:ad:7",
        sellerSku: "ad:7",
        priceTarget: "vendor:ad:7",
        title: expect.any(String),
      });
    },
  );
});

describe("stock", () => {
  test("any ad is paused and resumed, whatever its vendor id, within a limit of 10 a second", async () => {
    const lane = await adDesk({ requestsPerSecond: 10 });
    await lane.list({ sku: "HAND", vendorId: null }, { sku: "a/é ?#%" }, { sku: ".." });
    const ids = (await lane.offers()).map((offer) => offer.offerId);
    for (const quantity of [1, 0]) {
      for (const offerId of ids) expect(await lane.setStock(offerId, quantity)).toEqual(CONFIRMED);
      const shown = await lane.control<{ quantity: number; status: string }[]>("GET", "offers");
      expect(shown).toMatchObject(Array(5).fill({ quantity, status: quantity ? "ACTIVE" : "PAUSED" }));
    }
  });

  test.each([
    ["BUDGET_REACHED", { code: "BUDGET_REACHED", message: "The ad's total budget is spent" }],
    ["DAILY_BUDGET_REACHED", undefined],
  ])("%s is not drift, and a sold-out ad is paused before its budget returns", async (hold, offSale) => {
    const lane = await adDesk();
    await lane.edit("OVEN", { quantity: 0, hold });
    expect(await lane.setStock("OVEN", 1)).toEqual(CONFIRMED);
    expect(await lane.liveStock("OVEN")).toEqual({ quantity: 0, setTo: 1, offSale });
    await lane.setStock("OVEN", 0);
    await lane.edit("OVEN", { hold: null });
    expect(await lane.liveStock("OVEN")).toEqual({ quantity: 0 });
  });

  test("an ad that is gone takes a zero and nothing else", async () => {
    const lane = await adDesk();
    await lane.edit("OVEN", { archived: true });
    await lane.edit("PAN", { hold: "SUSPENDED_BY_CS" });
    expect(await lane.setStock("OVEN", 0)).toEqual({ status: "confirmed", code: "DELETED" });
    expect(await lane.setStock("OVEN", 1)).toMatchObject({ status: "rejected", code: "2017" });
    expect(await lane.setStock("NONE", 0)).toMatchObject({ status: "rejected", code: "1004" });
    expect(await lane.setStock("ad:x", 0)).toMatchObject({ status: "rejected", code: "invalid-offer-id" });
    expect(await lane.setPrice("PAN", eur(100), 1)).toMatchObject({
      status: "rejected",
      code: "SUSPENDED_BY_CS",
    });
    expect(await lane.setStock("PAN", 0)).toEqual({ status: "confirmed", code: "SUSPENDED_BY_CS" });
    expect(await lane.liveStock("OVEN")).toBeUndefined();
    expect(await lane.liveStock("PAN")).toMatchObject({ quantity: 0, offSale: { code: "SUSPENDED_BY_CS" } });
  });

  test("a refused pause of a running ad is not confirmed", async () => {
    const lane = await adDesk();
    await lane.edit("OVEN", { refuseStock: "2017" });
    expect(await lane.setStock("OVEN", 0)).toMatchObject({ status: "rejected", code: "2017" });
  });

  test.each(["all", "running"])(
    "250 ads are read in a few calls when a plain list has %s",
    async (unfilteredList) => {
      const lane = await adDesk({ unfilteredList });
      await lane.list(...skus(250).map((sku, index) => ({ sku, quantity: index % 2 })));
      const reader = marktplaats.stockReader(lane.connection);
      const targets = [...skus(250), "NONE"].map((sku) => stock(sku, 0));
      for (let pass = 0; pass < 2; pass++) {
        const live = await reader.read(targets);
        expect(targets.map(({ target }) => live.get(target)?.quantity)).toEqual([
          ...skus(250).map((_, index) => index % 2),
          undefined,
        ]);
      }
      expect((await lane.calls("/ad")).length).toBeLessThanOrEqual(11);
    },
  );
});

describe("prices", () => {
  test.each(["costCents", "cost"])(
    "a promotion starts and ends, and the rest of the ad stays (%s)",
    async (shippingCostField) => {
      const lane = await adDesk({ shippingCostField });
      const before = await lane.ad("OVEN");
      for (const price of [eur(1169_10, 1299_00), eur(1299_00)]) {
        expect(await lane.setPrice("OVEN", price)).toEqual(CONFIRMED);
        expect(await lane.livePrice("OVEN")).toEqual({ ...price, mixed: false });
      }
      expect(await lane.ad("OVEN")).toEqual({
        ...before,
        ad: { ...before.ad, campaignId: Number(lane.account.sellerId) },
      });
    },
  );

  test("the status goes along: as given, or else as found", async () => {
    const lane = await adDesk();
    const statusAfter = async (quantity?: number) => {
      expect(await lane.setPrice("OVEN", eur(999_00), quantity)).toEqual(CONFIRMED);
      return (await lane.ad("OVEN")).status;
    };
    expect([await statusAfter(0), await statusAfter(), await statusAfter(7)]).toEqual([
      "PAUSED",
      "PAUSED",
      "ACTIVE",
    ]);
    await lane.edit("OVEN", { hold: "BUDGET_REACHED" });
    expect(await statusAfter()).toBe("BUDGET_REACHED");
  });

  test("a seller without discounts gets the price, and is told of the rest", async () => {
    const lane = await adDesk({ discounts: false });
    expect(await lane.setPrice("OVEN", eur(100, 200))).toEqual({
      ...CONFIRMED,
      code: "original-price-ignored",
    });
  });

  test("a price that cannot be right costs no request", async () => {
    const lane = await adDesk();
    for (const price of [
      eur(0),
      eur(1.5),
      eur(NaN),
      eur(1e10 + 1),
      eur(5, 5),
      { ...eur(5), currency: "RUB" },
    ])
      expect(await lane.setPrice("OVEN", price)).toMatchObject({ status: "rejected" });
    expect(await lane.calls()).toEqual([]);
    expect(marktplaats.priceRules.round(eur(5, 5))).toEqual(eur(5));
  });
});

describe("faults", () => {
  test.each([
    ["garbage", { method: "PUT" }, "unknown"],
    ["status", { method: "PUT", status: 502 }, "unknown"],
    ["status", { method: "GET", status: 502 }, "not-sent"],
    ["status", { path: "oauth", status: 500 }, "not-sent"],
    ["status", { status: 403 }, "account"],
    ["throttle", { method: "PUT" }, "throttled"],
  ])("%s %j fails a write as %s", async (fault, extra, kind) => {
    const lane = await adDesk();
    await lane.fault(fault, extra);
    await expect(lane.setStock("OVEN", 0)).rejects.toMatchObject({ kind });
    await expect(lane.setPrice("OVEN", eur(100))).rejects.toMatchObject({ kind });
    expect(lane.pauses).toHaveLength(kind === "throttled" ? 2 : 0);
  });

  test("a reply that shows the old ad confirms nothing", async () => {
    const lane = await adDesk();
    await lane.fault("omit-item", { method: "PUT", count: 3 });
    const verdicts = [
      await lane.setStock("OVEN", 0),
      await lane.setPrice("OVEN", eur(100)),
      await lane.setContent("OVEN", { title: "Oven" }),
    ];
    expect(verdicts).toMatchObject(Array(3).fill({ status: "unknown", code: "not-applied" }));
  });

  test.each([[""], [{}], [{ status: "PAUSED" }], [[{ code: 1000 }]]])(
    "a status call that is answered with 200 and %j is judged by the ad",
    async (body) => {
      const lane = await adDesk();
      await lane.fault("status", { method: "PUT", status: 200, body });
      expect(await lane.setStock("OVEN", 0)).toMatchObject({ status: "unknown", code: "not-applied" });
      expect(await lane.setStock("OVEN", 1)).toEqual(CONFIRMED);
    },
  );

  test("a status call with an empty reply is confirmed by a read, and unknown if that fails", async () => {
    const lane = await adDesk({ statusReply: "empty" });
    expect(await lane.setStock("OVEN", 0)).toEqual(CONFIRMED);
    await lane.fault("throttle", { method: "GET", path: `/ad/${(await lane.ad("OVEN")).ids.adId}` });
    await expect(lane.setStock("OVEN", 1)).rejects.toMatchObject({ kind: "unknown" });
  });

  test("a call that is not implemented is not retried as an outage", async () => {
    const lane = await adDesk();
    await lane.fault("status", { method: "PUT", status: 500, body: [{ code: 1001 }] });
    expect(await lane.setStock("OVEN", 1)).toMatchObject({ status: "rejected", code: "1001" });
  });
});

describe("odd ads", () => {
  test("an ad that cannot be put back whole is still listed, read and paused", async () => {
    const lane = await adDesk();
    lane.distort('"value":"Nieuw"', '"value":{}');
    expect(await lane.offers()).toHaveLength(2);
    expect(await lane.livePrice("OVEN")).toMatchObject({ priceMinor: 1299_00 });
    expect(await lane.setStock("OVEN", 0)).toEqual(CONFIRMED);
    expect(await lane.setPrice("OVEN", eur(100))).toMatchObject({
      status: "rejected",
      code: "unreadable-ad",
    });
    expect(await lane.changes()).toHaveLength(1);
  });

  test.each([0, 10])("an ad with no status has no count, and %i more ads are read", async (count) => {
    const lane = await adDesk();
    await lane.edit("OVEN", { quantity: 0 });
    await lane.list(...skus(count).map((sku) => ({ sku, quantity: 1 })));
    lane.distort('"status":"PAUSED",', "");
    const targets = ["OVEN", "PAN", ...skus(count)].map((sku) => stock(sku, 0));
    const live = await marktplaats.stockReader(lane.connection).read(targets);
    expect([...live.values()]).toEqual([{ quantity: null }, ...Array(count + 1).fill({ quantity: 1 })]);
    expect(lane.leftOut).toContainEqual(expect.stringContaining("status"));
    expect(await lane.setStock("OVEN", 0)).toMatchObject({ status: "unknown", code: "no-status" });
  });

  test("a shipping option with no type, as in the vendor's example, survives a write", async () => {
    const lane = await adDesk();
    lane.distort('"type":"SHIP",', "");
    expect(await lane.setPrice("OVEN", eur(100))).toEqual(CONFIRMED);
    expect((await lane.ad("OVEN")).ad.shippingOptions).toEqual([
      { type: "SHIP", costCents: 495, time: "2d-5d" },
    ]);
  });
});

describe("int64", () => {
  test("ads whose ids differ beyond a float's precision are told apart, and go back with their digits", async () => {
    const lane = await adDesk({ largeIds: true, campaignStatus: "PAUSED" });
    const listed = await lane.list({ sku: "X", vendorId: null }, { sku: "Y", vendorId: null });
    const [x, y] = listed.map(({ ids }) => ids.offerId!) as [string, string];
    expect([x, y]).toEqual(Array(2).fill(expect.stringMatching(/^ad:\d{19}$/)));
    expect((await lane.offers()).map(({ offerId }) => offerId)).toEqual(["OVEN", "PAN", x, y]);
    expect(await lane.setPrice(y, eur(100), 1)).toEqual(CONFIRMED);
    const live = await marktplaats.stockReader(lane.connection).read([stock(x, 0), stock(y, 0)]);
    expect([...live.values()]).toMatchObject([{ quantity: 0 }, { offSale: { code: "campaign:PAUSED" } }]);
    expect((await lane.calls("/ad")).at(-1)?.query).toMatchObject({ adIds: `${x.slice(3)},${y.slice(3)}` });
  });

  test("a region, a numeric attribute and micros go back digit for digit", async () => {
    const lane = await adDesk();
    const [large, micros] = ["9223372036854775807", '"9007199254740993"'];
    lane.distort(
      /"bidMicros":"50000"(.*)"type":"STRING","value":"Nieuw"\}\]/g,
      `"bidMicros":${micros}$1"type":"NUMBER","value":${large}}],"regionId":${large},"microTip":null`,
    );
    let sent = "";
    const send = (request: VendorRequest) => {
      sent = JSON.stringify(request.body);
      return Promise.reject(new VendorError("not-sent", "stopped", "The kill switch is on"));
    };
    await expect(
      marktplaats.priceWriter(lane.connection).write([priced("OVEN", eur(100))], send),
    ).rejects.toThrow(/kill switch/);
    for (const part of [`"regionId":${large}`, `"value":${large}`, `"bidMicros":${micros}`])
      expect(sent).toContain(part);
    expect(sent).not.toContain("null");
  });
});
