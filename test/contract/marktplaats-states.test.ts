import { readFileSync } from "node:fs";
import { join } from "node:path";

import { STATES } from "../../libs/marketplaces/marktplaats/src/status";
import { testWithSpecs } from "./specs";
import { adDesk, eur } from "./support/marktplaats";

testWithSpecs("the table has every status in the vendor's document", () => {
  const file = join(process.env.SHELFSYNC_SHARED_DIR!, "specs", "marktplaats-sellside.openapi.json");
  const { schemas } = JSON.parse(readFileSync(file, "utf8")).components;
  const listed = (of: keyof typeof STATES) => [...STATES[of].keys()].sort();
  expect(listed("ad")).toEqual(
    [...schemas["ads.responses.StatusV5"].enum, "SUSPENDED_BY_SELLERBUDGET"].sort(),
  );
  expect(listed("campaign")).toEqual(schemas["campaigns.responses.StatusV5"].enum.sort());
  expect(listed("import")).toEqual(
    schemas["feeds.responses.ImportListV1"].items.properties.status.enum.sort(),
  );
});

test.each(["PAUSED", "BUDGET_REACHED"])(
  "an ACTIVE ad in a %s campaign is off sale, and is still paused when it sells out",
  async (campaignStatus) => {
    const lane = await adDesk({ campaignStatus });
    expect(await lane.ad("OVEN")).toMatchObject({ status: "ACTIVE", quantity: 0 });
    expect(await lane.liveStock("OVEN")).toMatchObject({
      quantity: 1,
      offSale: { code: `campaign:${campaignStatus}` },
    });
    expect(await lane.setStock("OVEN", 0)).toEqual({ status: "confirmed" });
    await lane.behave({ campaignStatus: "ACTIVE" });
    expect([await lane.liveStock("OVEN"), await lane.liveStock("PAN")]).toEqual([
      { quantity: 0 },
      { quantity: 1 },
    ]);
  },
);

test("a campaign's spent daily budget needs no person, and its ad is still paused when it sells out", async () => {
  const lane = await adDesk({ campaignStatus: "DAILY_BUDGET_REACHED" });
  expect(await lane.liveStock("OVEN")).toEqual({ quantity: 1 });
  expect(await lane.setStock("OVEN", 0)).toEqual({ status: "confirmed" });
  await lane.behave({ campaignStatus: "ACTIVE" });
  expect(await lane.liveStock("OVEN")).toEqual({ quantity: 0 });
});

test("an ad that names no campaign is in the default one, and one that names another is not", async () => {
  const lane = await adDesk({ campaignStatus: "PAUSED" });
  await lane.setContent("PAN", { campaignId: "77" });
  expect(await lane.liveStock("PAN")).toEqual({ quantity: 1 });
  lane.distort(/"campaignId":\d+,/g, "");
  expect(await lane.liveStock("OVEN")).toMatchObject({ offSale: { code: "campaign:PAUSED" } });
});

test("a campaign on a later page counts, and a status that we do not know is shown", async () => {
  const lane = await adDesk();
  await lane.fault("status", { path: "/campaigns", status: 200, body: { nextPageToken: "Mg==" }, count: 1 });
  lane.distort('"status":"ACTIVE","budgets"', '"status":"ENDED","budgets"');
  expect(await lane.liveStock("OVEN")).toMatchObject({ quantity: 1, offSale: { code: "campaign:ENDED" } });
});

test("ads are read where campaigns are forbidden, but an outage does not pass for a running campaign", async () => {
  const lane = await adDesk();
  await lane.fault("status", { path: "/campaigns", status: 403, count: 1 });
  expect(await lane.liveStock("OVEN")).toEqual({ quantity: 1 });
  await lane.fault("status", { path: "/campaigns", status: 500 });
  await expect(lane.liveStock("OVEN")).rejects.toMatchObject({ kind: "unknown" });
});

test("an ad in a status that we do not know is shown, confirms nothing and is not rewritten", async () => {
  const lane = await adDesk();
  lane.distort(/"status":"(ACTIVE|PAUSED)"/g, '"status":"IN_REVIEW"');
  expect(await lane.liveStock("OVEN")).toMatchObject({ setTo: 1, offSale: { code: "IN_REVIEW" } });
  expect(await lane.setPrice("OVEN", eur(100), 1)).toMatchObject({ status: "rejected", code: "IN_REVIEW" });
  expect(await lane.changes()).toEqual([]);
  expect(await lane.setStock("OVEN", 0)).toMatchObject({ status: "unknown", code: "IN_REVIEW" });
  expect(await lane.shown("OVEN")).toBe(0);
});
