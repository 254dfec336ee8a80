// G9: no sequence of ordinary steps takes a price past its guards.
import { minorDigits } from "@shelfsync/domain";

import { api } from "../support/api";
import { database } from "../support/shop";
import { priceLane } from "./price-lane";

const stateOf = async (lane) => [lane.shown.OVEN, ...(await lane.holds())];
const markUp = (lane, percent) =>
  lane.change("INSERT INTO catalog.markup_bands VALUES ($1, 'a', 0, $2)", percent);
async function approved(lane, roubles) {
  const change = await lane.price("OVEN", roubles);
  await lane.approve();
  return change;
}

describe("the window", () => {
  test("of eight cuts of 25% only the first goes, and the hold names the price that it is measured from", async () => {
    const lane = await priceLane({ OVEN: 10_000 });
    await lane.passHours(1000);
    for (const roubles of [7500, 5625, 4219, 3164, 2373, 1780, 1335, 1001]) await lane.price("OVEN", roubles);
    expect(lane.written).toEqual([7500]);
    await lane.price("OVEN", 5625);
    expect((await api("GET", `/holds?tenant=${lane.shop.id}`)).items).toMatchObject([
      { message: "10000.00 RUB to 5625.00 RUB is a step of more than 30% within 24 hours" },
    ]);
  });

  test("a price counts until 24 hours after it was replaced, with no audit", async () => {
    const lane = await priceLane({ OVEN: 1000 });
    await lane.price("OVEN", 1400);
    await lane.passHours(23.9);
    await lane.price("OVEN", 1900);
    expect(await stateOf(lane)).toEqual([1400, "OVEN 1900 step-too-large"]);
    await lane.passHours(0.2);
    await lane.price("OVEN", 1901);
    expect(await stateOf(lane)).toEqual([1901]);
  });

  test("an approval restarts it", async () => {
    const lane = await priceLane({ OVEN: 1000 });
    await lane.price("OVEN", 750);
    await approved(lane, 560);
    await lane.price("OVEN", 420);
    await lane.price("OVEN", 320);
    expect(await stateOf(lane)).toEqual([420, "OVEN 320 step-too-large"]);
  });

  test("a revert restarts it, however old the price that it brings back", async () => {
    const lane = await priceLane({ OVEN: 1000 });
    await lane.passHours(1000);
    await lane.revert(await lane.price("OVEN", 750));
    await lane.price("OVEN", 1400);
    expect(lane.written).toEqual([750, 1000, 1400]);
  });

  test("withdrawing a held price does not, and nor does a spell in dry-run", async () => {
    const lane = await priceLane({ OVEN: 1000 });
    await lane.price("OVEN", 750);
    await lane.revert(await lane.price("OVEN", 560));
    await lane.price("OVEN", 560);
    for (const mode of ["dry-run", "live"])
      await lane.change("UPDATE catalog.accounts SET price_mode = $2 WHERE tenant_id = $1", mode);
    expect(await stateOf(lane)).toEqual([750, "OVEN 560 step-too-large"]);
  });
});

describe("a revert", () => {
  test("takes back a large step that was approved, weeks later", async () => {
    const lane = await priceLane({ OVEN: 1299 });
    const change = await approved(lane, 129);
    await lane.passHours(1000);
    await lane.revert(change);
    expect(await stateOf(lane)).toEqual([1299]);
  });

  test("of a markup leaves a typo held, though that very price was on sale before the markup", async () => {
    const lane = await priceLane({ OVEN: 130 });
    const markup = await markUp(lane, 10);
    await approved(lane, 1300);
    await lane.price("OVEN", 130);
    await lane.revert(markup);
    expect(await stateOf(lane)).toEqual([1430, "OVEN 130 step-too-large"]);
  });

  test("of a typo's correction leaves the typo held, though it was confirmed once", async () => {
    const lane = await priceLane({ OVEN: 129 });
    await approved(lane, 1299);
    await lane.price("OVEN", 129);
    await lane.revert(await lane.price("OVEN", 1290));
    expect(await stateOf(lane)).toEqual([1290, "OVEN 129 step-too-large"]);
  });

  test("does not bring a held price out by way of a smaller step", async () => {
    const lane = await priceLane({ OVEN: 1000 });
    await lane.price("OVEN", 600);
    await lane.revert(await lane.price("OVEN", 800));
    expect(await stateOf(lane)).toEqual([800, "OVEN 600 step-too-large"]);
  });

  test("takes back a price whose write is still under way", async () => {
    const lane = await priceLane({ OVEN: 1299 });
    lane.answer = null;
    const change = await approved(lane, 129);
    const write = await lane.claim();
    await lane.revert(change);
    await lane.settle(write, (lane.answer = { status: "confirmed" }));
    await lane.sync();
    expect(lane.written).toEqual([129, 1299]);
  });

  test("restores the columns that the change moved, and leaves those edited since", async () => {
    const lane = await priceLane({ OVEN: 1000 });
    const change = await lane.set("OVEN", "list_price_minor = 80000, cost_minor = 100");
    await lane.set("OVEN", "cost_minor = 200, max_price_minor = 500000");
    expect(await lane.revert(change)).toMatchObject({ reverted: 1, skipped: 0 });
    expect(
      await lane.shop.sql(
        "SELECT list_price_minor, cost_minor, max_price_minor FROM catalog.products WHERE tenant_id = $1",
      ),
    ).toEqual([{ list_price_minor: 100_000, cost_minor: 200, max_price_minor: 500_000 }]);
    expect(await lane.revert(change)).toMatchObject({ reverted: 0, skipped: 1 });
  });

  test("restores a price step only with its ending", async () => {
    const lane = await priceLane({ OVEN: 999 });
    const set = (assignments) =>
      lane.change(`UPDATE catalog.accounts SET ${assignments} WHERE tenant_id = $1`);
    const change = await set("price_step_minor = 1000, price_ending_minor = 900");
    await set("price_step_minor = 10000");
    expect(await lane.revert(change)).toMatchObject({ reverted: 0, skipped: 1 });
  });

  test("that was overtaken approves nothing later", async () => {
    const lane = await priceLane({ OVEN: 129 });
    const change = await approved(lane, 1299);
    await api("POST", `/tenants/${lane.shop.id}/price-changes/${change}/revert`);
    await lane.price("OVEN", 1299);
    await lane.passHours(1);
    await lane.price("OVEN", 129);
    expect(await stateOf(lane)).toEqual([1299, "OVEN 129 step-too-large"]);
  });
});

describe("an approval", () => {
  test("of a step does not cover a floor that comes later", async () => {
    const lane = await priceLane({ OVEN: 1000 });
    await approved(lane, 600);
    await lane.set("OVEN", "cost_minor = 90000");
    expect(await lane.holds()).toEqual(["OVEN 600 below-floor"]);
  });

  test("of a promotion's price does not cover a slip in the regular price behind it", async () => {
    const lane = await priceLane({ OVEN: 1000 });
    await lane.set("OVEN", "cost_minor = 80000");
    await lane.promote("OVEN", { roubles: 750 });
    await lane.approve();
    await lane.price("OVEN", 10_000);
    await lane.endPromotions();
    expect(await stateOf(lane)).toEqual([1000, "OVEN 10000 step-too-large"]);
  });
});

describe("an approval that has been used", () => {
  test("does not outlast a change of mode", async () => {
    const lane = await priceLane({ OVEN: 1299 });
    const setMode = (mode) =>
      lane.change("UPDATE catalog.accounts SET price_mode = $2 WHERE tenant_id = $1", mode);
    await approved(lane, 129);
    await setMode("dry-run");
    lane.shown.OVEN = 1299;
    await setMode("live");
    expect(await stateOf(lane)).toEqual([1299, "OVEN 129 step-too-large"]);
  });

  test("does not end a marketplace's promotion, as a new one does", async () => {
    const lane = await priceLane({ OVEN: 1000 });
    await approved(lane, 600);
    lane.shown.OVEN = 500;
    await lane.shop.sql(
      "UPDATE delivery.ledger SET observed_at = now(), observed_value = 50000, observed_detail = $2 WHERE tenant_id = $1",
      {
        priceMinor: 50_000,
        crossedOutMinor: null,
        currency: "RUB",
        marketplacePromotion: { name: "Winter" },
      },
    );
    await lane.change("UPDATE catalog.accounts SET max_step_percent = 25 WHERE tenant_id = $1");
    expect(await stateOf(lane)).toEqual([500, "OVEN 600 marketplace-promotion"]);
    await lane.approve();
    expect(await stateOf(lane)).toEqual([600]);
  });
});

describe("a checked promotion with a price of its own", () => {
  const RATE = "INSERT INTO catalog.exchange_rates VALUES ($1, 'RUB', 'KZT', $2, now() - interval '1 ms')";

  test.each([
    ["a mistyped rate", RATE, 0.55, [5500, "OVEN 275 step-too-large"]],
    [
      "a mistyped markup",
      "UPDATE catalog.listings SET markup_percent = $2 WHERE tenant_id = $1",
      -90,
      [5500, "OVEN 275 step-too-large"],
    ],
    ["a day's move of the rate", RATE, 5.4, [2700]],
  ])("starts on a listing with a fixed price after %s", async (_, statement, value, state) => {
    const lane = await priceLane({});
    await lane.shop.sql("UPDATE catalog.accounts SET currency = $2 WHERE tenant_id = $1", "KZT");
    lane.currency = "KZT";
    await lane.shop.sql(RATE, 5.5);
    await lane.shop.addProducts({ OVEN: 10 }, 1000_00);
    await lane.list({ OVEN: 5500 });
    await lane.change("UPDATE catalog.listings SET price_minor = 550000 WHERE tenant_id = $1");
    await lane.schedule("OVEN", { roubles: 500 });
    await lane.change(statement, value);
    await lane.startPromotions();
    expect(await stateOf(lane)).toEqual(state);
  });

  test.each([
    [-90, [1000, "OVEN 50 step-too-large"]],
    [0, [500]],
  ])("is cancelled, its band set to %s%%, and the cancellation reverted", async (percent, state) => {
    const lane = await priceLane({ OVEN: 1000 });
    await lane.schedule("OVEN", { roubles: 500 });
    const cancellation = await lane.change("DELETE FROM catalog.promotions WHERE tenant_id = $1");
    await lane.change(
      "INSERT INTO catalog.markup_bands VALUES ($1, 'a', 0, $2), ($1, 'a', 90000, 0)",
      percent,
    );
    await lane.revert(cancellation);
    await lane.startPromotions();
    expect(await stateOf(lane)).toEqual(state);
  });
});

describe("at a promotion's end", () => {
  async function onSale(options = {}) {
    const lane = await priceLane({ OVEN: 1000 });
    await lane.promote("OVEN", { percentOff: 25, ...options });
    await lane.passHours(100);
    return lane;
  }

  test.each([
    [true, 100, "OVEN 100 step-too-large"],
    [false, 100, "OVEN 100 step-too-large"],
    [true, 0, "OVEN 0 no-price"],
  ])(
    "checked: %s, list price: %s. The last regular price returns, and the new one stays held",
    async (checked, roubles, hold) => {
      const lane = await onSale({ checked });
      await lane.price("OVEN", roubles);
      expect(lane.shown.OVEN).toBe(750);
      await lane.endPromotions();
      await lane.sync();
      expect([lane.written, await lane.holds()]).toEqual([[750, 1000], [hold]]);
      expect((await api("GET", `/inbox?tenant=${lane.shop.id}`)).items).toMatchObject([
        { cause: "price-held" },
      ]);
    },
  );

  test("the regular price is the last one confirmed while it ran, and the held one can still be approved", async () => {
    const lane = await onSale();
    await lane.price("OVEN", 1200);
    await lane.price("OVEN", 120);
    await lane.endPromotions();
    await lane.approve();
    expect(lane.written).toEqual([750, 900, 1200, 120]);
  });

  test("the hold stays in sight, unchanged, while that write is refused, lost or under way", async () => {
    const lane = await onSale();
    await lane.price("OVEN", 100);
    lane.answer = null;
    await lane.endPromotions();
    const holds = () => lane.shop.sql("SELECT * FROM delivery.holds WHERE tenant_id = $1");
    const before = await holds();
    for (const status of ["rejected", "unknown", "confirmed", "confirmed"]) {
      const write = await lane.claim();
      expect(await holds()).toEqual(before);
      await lane.settle(write, { status, code: "code", message: "message" });
      expect([await holds(), await lane.due()]).toEqual([before, []]);
      // The first confirmation comes while the lost write can still land, so one more is owed.
      await lane.shop.sql(
        "UPDATE delivery.ledger SET due_at = now(), resend_after = CASE WHEN $2 THEN resend_after - interval '1 hour' ELSE resend_after END WHERE tenant_id = $1",
        status === "confirmed",
      );
    }
    expect([lane.written, await lane.due()]).toEqual([[750, 1000, 1000, 1000, 1000], []]);
  });

  test("a last regular price that is not above the promotion's is not sent", async () => {
    const lane = await onSale({ percentOff: 10, checked: false });
    await lane.set("OVEN", "cost_minor = 150000, list_price_minor = 200000");
    await lane.approve();
    await lane.endPromotions();
    expect([lane.written, await lane.holds()]).toEqual([[900, 1800], ["OVEN 2000 step-too-large"]]);
  });

  describe("when the marketplace rejects the regular price", () => {
    /** It was raised from 1,000 to 1,200 meanwhile. */
    async function raised() {
      const lane = await onSale();
      await lane.price("OVEN", 1200);
      lane.answer = null;
      return lane;
    }
    const answer = async (lane, status) =>
      lane.settle(await lane.claim(), { status, code: status, message: status, retryInMs: 0 });
    const endBackoff = ({ shop }) =>
      shop.sql("UPDATE delivery.ledger SET due_at = now() WHERE tenant_id = $1");

    test("the last one that was on sale returns, and the rejected one stays in sight and is tried again", async () => {
      const lane = await raised();
      await lane.endPromotions();
      for (const status of ["rejected", "deferred", "confirmed"]) await answer(lane, status);
      expect(lane.written).toEqual([750, 900, 1200, 1000, 1000]);
      expect((await api("GET", `/inbox?tenant=${lane.shop.id}`)).items).toMatchObject([{ code: "rejected" }]);
      await answer(lane, "rejected");
      expect([lane.shown.OVEN, await lane.due()]).toEqual([1000, []]);
      await endBackoff(lane);
      await answer(lane, "confirmed");
      expect([lane.shown.OVEN, await lane.due()]).toEqual([1200, []]);
    });

    test("and that one too, they alternate, with a pause", async () => {
      const lane = await raised();
      await lane.endPromotions();
      for (let round = 0; round < 2; round++) {
        await endBackoff(lane);
        await answer(lane, "rejected");
        await answer(lane, "rejected");
        expect(await lane.due()).toEqual([]);
      }
      expect(lane.written).toEqual([750, 900, 1200, 1000, 1200, 1000]);
    });

    test("that went in place of a held one, the last one that was on sale is next", async () => {
      const lane = await raised();
      await lane.price("OVEN", 120);
      await lane.endPromotions();
      await answer(lane, "rejected");
      await endBackoff(lane);
      await answer(lane, "confirmed");
      expect(await stateOf(lane)).toEqual([1000, "OVEN 120 step-too-large"]);
    });
  });

  test("a quarantine of that write is told, and it is not repeated", async () => {
    const lane = await onSale();
    await lane.price("OVEN", 100);
    lane.answer = { status: "quarantined", code: "quarantine", message: "Held" };
    await lane.endPromotions();
    await lane.sync();
    expect(lane.written).toEqual([750, 1000]);
    expect((await api("GET", `/holds?tenant=${lane.shop.id}`)).items).toMatchObject([
      { code: "step-too-large", message: expect.stringContaining("last regular price in quarantine") },
    ]);
  });

  test("a promotion whose own write was lost is ended too", async () => {
    const lane = await priceLane({ OVEN: 1000 });
    lane.answer = { status: "unknown", code: "timeout", message: "No answer" };
    await lane.promote("OVEN", { percentOff: 25 });
    lane.answer = { status: "confirmed" };
    await lane.price("OVEN", 100);
    await lane.endPromotions();
    expect(await stateOf(lane)).toEqual([1000, "OVEN 100 step-too-large"]);
  });

  test("a price that the breaker holds falls back too, and its release is not taken for that write", async () => {
    const lane = await onSale();
    lane.breaker = { stage: "held", outcome: { status: "held", code: "mass-change", message: "Many" } };
    lane.answer = null;
    await lane.price("OVEN", 900);
    await lane.endPromotions();
    const due = await lane.due();
    expect(due).toMatchObject([{ value: 100_000 }]);
    const setStage = (stage) =>
      lane.shop.sql("UPDATE delivery.ledger SET stage = $2 WHERE tenant_id = $1", stage);
    await setStage("send");
    expect((await lane.claim(due)).rows).toEqual([]);

    await setStage("held");
    const write = await lane.claim(due);
    await setStage("send");
    await lane.settle(write, (lane.answer = { status: "confirmed" }));
    await lane.sync();
    expect(lane.written).toEqual([750, 1000, 900]);
  });

  test("that write leaves the time of the hold alone, by which a release names it", async () => {
    const lane = await onSale();
    lane.breaker = { stage: "held", outcome: { status: "held", code: "mass-change", message: "Many" } };
    lane.answer = null;
    await lane.price("OVEN", 900);
    await lane.endPromotions();
    const seen = await api("GET", `/holds?tenant=${lane.shop.id}`);
    await lane.settle(await lane.claim(), { status: "confirmed" });
    expect([lane.shown.OVEN, await api("GET", `/holds?tenant=${lane.shop.id}`)]).toEqual([1000, seen]);
  });

  test("a deep unchecked promotion that was approved needs no second approval", async () => {
    const lane = await onSale({ percentOff: 50, checked: false });
    await lane.approve();
    await lane.endPromotions();
    await lane.price("OVEN", 1400);
    expect(lane.written).toEqual([500, 1000, 1400]);
  });
});

describe("the inbox", () => {
  const risks = async ({ shop }) =>
    (await api("GET", `/inbox?tenant=${shop.id}`)).items.map(({ code, atRiskMinor }) => [
      code,
      atRiskMinor / 100,
    ]);

  test("ranks selling under cost by the loss on the units on hand", async () => {
    const lane = await priceLane({ OVEN: 1000, MUG: 100 });
    await lane.set("OVEN", "cost_minor = 150000");
    await lane.price("MUG", 10);
    expect(await risks(lane)).toEqual([
      ["below-floor", 10 * 500],
      ["step-too-large", 10 * 90],
    ]);
  });

  test("counts a bundle's units by its parts", async () => {
    const lane = await priceLane({ MUG: 100 });
    await lane.shop.addProducts({ TRIO: null }, 300_00);
    await lane.shop.sql("INSERT INTO catalog.bundle_parts VALUES ($1, 'TRIO', 'MUG', 3)");
    await lane.list({ TRIO: 300 });
    await lane.set("TRIO", "cost_minor = 40000");
    expect(await risks(lane)).toEqual([["below-floor", 3 * 100]]);
  });

  test("converts the cost to the account's currency", async () => {
    const { shop } = await priceLane({ OVEN: 1000 });
    await shop.sql("UPDATE catalog.products SET cost_minor = 150000 WHERE tenant_id = $1");
    await shop.sql("INSERT INTO catalog.exchange_rates VALUES ($1, 'RUB', 'JPY', 2, '2020-01-01')");
    expect(await shop.sql("SELECT api.loss_under_cost($1, 'a', 'OVEN', 2000, 'JPY')::int AS yen")).toEqual([
      { yen: 10 * (3000 - 2000) },
    ]);
    const digits = await database.rows(
      "SELECT code, api.minor_digits(code) AS digits FROM unnest($1::text[]) code",
      [Intl.supportedValuesOf("currency")],
    );
    expect(digits.filter((each) => each.digits !== minorDigits(each.code))).toEqual([]);
  });
});
