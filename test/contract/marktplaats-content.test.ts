import { adDesk, AWKWARD, content, fieldsOf, PUBLISHABLE, TERMS } from "./support/marktplaats";

describe("content by calls", () => {
  test("a title and a description reach a paused ad, and leave the rest alone", async () => {
    const lane = await adDesk();
    await lane.edit("PAN", { quantity: 0 });
    const before = await lane.ad("PAN");
    expect(await lane.setContent("PAN", fieldsOf())).toEqual({ status: "confirmed" });
    expect(await lane.ad("PAN")).toMatchObject({
      status: "PAUSED",
      ad: { ...before.ad, title: "Pan RVS 4L", description: "<p>Een pan.</p>" },
    });
    await lane.edit("PAN", { title: "Koekenpan" });
    expect(await lane.liveContent("PAN", fieldsOf({ brand: "BK" }))).toEqual({
      title: "Koekenpan",
      description: "<p>Een pan.</p>",
      "attribute.Merk": "",
    });
  });

  test("every field reads back as it was rendered", async () => {
    const lane = await adDesk();
    const fields = fieldsOf(AWKWARD);
    expect(await lane.setContent("PAN", fields, 0)).toEqual({ status: "confirmed" });
    expect(await lane.liveContent("PAN", fields)).toEqual(fields);
    const { ad, status } = await lane.ad("PAN");
    expect([status, ad.bidMicros, ad.budgets.daily.limitMicros]).toEqual(["PAUSED", "AUTOMATIC", "20000000"]);
    expect(ad.attributes.map(({ key }: { key: string }) => key)).toContain("Conditie");
  });

  test("the category's rules are read once, and what breaks them is not cut short or sent", async () => {
    const lane = await adDesk();
    expect(await lane.setContent("PAN", { title: "x".repeat(61) })).toMatchObject({
      status: "rejected",
      code: "title-length",
    });
    expect(await lane.changes()).toEqual([]);
    expect(await lane.setContent("PAN", { title: "x".repeat(60) })).toEqual({ status: "confirmed" });
    expect(await lane.setContent("PAN", { category: "503" })).toMatchObject({
      status: "rejected",
      code: "2012",
    });
    expect(await lane.calls("category")).toHaveLength(1);
  });
});

describe("publishing by calls", () => {
  test("creates one paused ad with the budget given, however often it is repeated", async () => {
    const lane = await adDesk();
    await lane.fault("late-apply", { method: "POST", path: "sellside/ad", count: 1 });
    await expect(lane.publish("POT")).rejects.toMatchObject({ kind: "unknown" });
    // The first request lands only after the repeat has looked for the ad.
    await lane.fault("hold", { path: "/user", count: 1 });
    const repeat = lane.publish("POT");
    while (!(await lane.control<{ waiting: number }[]>("GET", "faults")).every((fault) => fault.waiting));
    await lane.clearFaults();

    const offer = { offerId: "POT", sellerSku: "POT", priceTarget: "POT" };
    expect([await repeat, await lane.publish("POT")]).toEqual([offer, offer]);
    expect(await lane.changes()).toMatchObject([{ fault: "late-apply" }, { reply: [{ code: 2025 }] }]);
    expect(await lane.ad("POT")).toMatchObject({
      status: "PAUSED",
      priceMinor: 49_95,
      ad: { bidMicros: "50000", budgets: { total: { limitMicros: "50000000" } } },
    });
  });

  test("SKUs that a vendor id cannot tell apart or hold get ads of their own", async () => {
    const lane = await adDesk();
    await lane.list({ sku: "old1" });
    const reversible = ["old1", "OLD1", "AB1", "ab1", "Ab1", "ab1~3", "чайник", "A/B é"];
    const all = [...reversible, `${"X".repeat(70)}1`, `${"X".repeat(70)}2`];
    const offers = [];
    for (const sku of [...all, ...all]) offers.push(await lane.publish(sku));
    expect(offers.slice(all.length)).toEqual(offers.slice(0, all.length));
    expect(await lane.changes()).toHaveLength(all.length - 1);

    const listed = (await lane.offers()).slice(2);
    expect(listed.map((offer) => offer.offerId)).toEqual(
      offers.slice(all.length).map((offer) => offer.offerId),
    );
    expect(listed.slice(0, reversible.length).map((offer) => offer.sellerSku)).toEqual(reversible);
  });

  test("what needs a person is refused", async () => {
    const lane = await adDesk();
    await lane.edit("OVEN", { archived: true });
    for (const [sku, what, code] of [
      ["POT", content({ category: "501", terms: { ...TERMS, totalBudgetCents: "" } }), "missing-field"],
      ["POT", { ...PUBLISHABLE, category: "500" }, "invalid-category"],
      ["POT", { ...PUBLISHABLE, category: "999" }, "invalid-category"],
      ["POT", { ...PUBLISHABLE, category: "502" }, "description-length"],
      ["POT", { ...PUBLISHABLE, category: "503" }, "2022"],
      ["OVEN", PUBLISHABLE, "DELETED"],
    ] as const)
      await expect(lane.publish(sku, what)).rejects.toMatchObject({ kind: "refused", code });
    await lane.fault("ignore", { method: "POST" });
    await expect(lane.publish("POT")).rejects.toMatchObject({ kind: "unknown", code: "not-created" });
  });
});
