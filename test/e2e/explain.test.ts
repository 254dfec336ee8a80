import { waitFor } from "../stack";
import { api } from "../support/api";
import { charges, holds, pricedShop, setPrices, shelfsync } from "../support/priced-shop";

const under = (shop) => (method, path, body?, options?) =>
  api(method, `/tenants/${shop.id}${path}`, body, options);

test.concurrent(
  "explain follows the rules to each value, and the inbox leads to a held price's approval",
  async () => {
    const shop = await pricedShop({ OVEN: 1299, MUG: 100 }, { marketplaces: ["ozon"] });
    const call = under(shop);
    const account = shop.ozon.name;
    const explained = (expected) =>
      waitFor(async () => expect((await call("GET", "/explain?sku=OVEN")).targets).toMatchObject(expected));
    await call("PATCH", `/accounts/${account}`, {
      stockBuffer: 1,
      stockCap: 6,
      priceStepMinor: 1000,
      priceEndingMinor: 900,
    });
    await call("PUT", `/accounts/${account}/markup-bands`, { items: [{ fromMinor: 0, percent: 10.5 }] });
    await shop.ozon.buy("OVEN", 2);
    await shop.holds("OVEN", { onHand: 10, reserved: 2 });
    const results = (...texts) => texts.map((result) => ({ result }));
    await explained([
      { steps: results("8", "7", "6"), value: 6, confirmed: { value: 6 }, waitsFor: null },
      {
        steps: results("1299.00 RUB", "1435.40 RUB", "1439.00 RUB"),
        sent: { value: 1439_00 },
        waitsFor: null,
      },
    ]);
    await charges(shop, { MUG: 119 });

    await api("POST", "/controls", { action: "stop", tenant: shop.id });
    await shop.setStock({ OVEN: 5 });
    await setPrices(shop, { OVEN: 129, MUG: 10 });
    await holds(shop, ["MUG step-too-large", "OVEN step-too-large"]);
    await explained([{ value: 2, waitsFor: { code: "control" } }, { waitsFor: { code: "person" } }]);
    expect(await shelfsync(shop, "explain", "OVEN")).toContain("Waits for: The kill switch is on");
    expect((await api("GET", `/fleet?tenant=${shop.id}`)).items).toMatchObject([
      { accounts: [{ health: "stopped", owed: 3, held: 2 }] },
    ]);
    await api("POST", "/controls/lift", { tenant: shop.id });

    const atRiskMinor = 5 * (1439_00 - 149_00) + 10 * (119_00 - 19_00);
    expect((await api("GET", `/inbox?tenant=${shop.id}`)).items).toMatchObject([
      { cause: "price-held", code: "step-too-large", count: 2, atRiskMinor },
    ]);
    const { items } = await call("GET", `/inbox?account=${account}&cause=price-held&code=step-too-large`);
    const [oven, mug] = items.map(({ ref, value }) => ({
      account,
      target: ref.slice("price/".length),
      value,
    }));
    expect(
      (await call("POST", "/holds/approve", { items: [oven, { ...mug, value: 1 }] })).verdicts,
    ).toMatchObject([{ status: "done" }, { code: "changed" }]);
    await waitFor(async () =>
      expect((await call("GET", "/audit?sku=OVEN&status=approved")).items).toMatchObject([
        { message: "By key:operator" },
      ]),
    );
    const steps = (await call("GET", "/timeline?sku=OVEN&from=2020-01-01T00:00:00Z")).items;
    expect(steps.filter(({ series }) => series === "on-hand").map(({ value }) => value)).toEqual([10, 5]);
    expect(steps).toContainEqual(expect.objectContaining({ series: "price", name: account, value: 1439_00 }));
  },
);
