// What every price writer and reader promises, whichever marketplace it serves.
import fc from "fast-check";

import { type PriceLane, rub } from "./price-lane";
import { skus } from "./shop";

interface PriceHabits {
  /** Part of the path of the call that sets prices. */
  readonly writePath: string;
  /** A fall from 1,299 that the marketplace quarantines. */
  readonly quarantinedMinor?: number;
  /** The verdict on a well-formed target that the marketplace does not know. */
  readonly unknownTarget?: "rejected" | "deferred";
}

export function priceCases(
  open: () => Promise<PriceLane>,
  { writePath, quarantinedMinor = 129_00, unknownTarget = "rejected" }: PriceHabits,
): void {
  test("more than a batch of assorted rounded prices is taken, and reads back exactly", async () => {
    const lane = await open();
    const crossedOut = fc.option(
      fc.oneof(fc.integer({ min: 1000, max: 1100 }), fc.integer({ min: 1000, max: 21_000 })),
    );
    const samples = await fc.sample(fc.tuple(fc.integer({ min: 3_00, max: 15_000_00 }), crossedOut), {
      seed: 1299,
      numRuns: 1200,
    });
    await lane.list(
      ...samples.map(([minor], index) => ({ sku: `S${index}`, priceMinor: Math.ceil(minor / 90) * 100 })),
    );
    const writes = samples.map(([minor, permille], index) =>
      lane.write(`S${index}`, rub(minor, permille && Math.floor((minor * permille) / 1000)), null),
    );

    expect(new Set(await lane.statuses(...writes))).toEqual(new Set(["confirmed"]));
    const live = await lane.reader.read(writes.map((write) => write.target));
    expect(writes.map(({ target }) => ({ ...live.get(target), target, previousMinor: null }))).toMatchObject(
      writes.map((write) => ({ ...write, mixed: false })),
    );
  });

  test("the end of a promotion clears its crossed-out price", async () => {
    const lane = await open();
    await lane.deliver(lane.write("OVEN", rub(1200_00, 1500_00)));
    expect(await lane.live("OVEN")).toMatchObject(rub(1200_00, 1500_00));
    await lane.deliver(lane.write("OVEN", rub(1500_00), 1200_00));
    expect(await lane.live("OVEN")).toMatchObject(rub(1500_00));
  });

  test("a steep fall is quarantined until the seller releases it, and its neighbour is delivered", async () => {
    const lane = await open();
    const writes = [lane.write("OVEN", rub(quarantinedMinor)), lane.write("PAN", rub(1199_00))];
    expect(await lane.statuses(...writes)).toEqual(["quarantined", "confirmed"]);
    expect(await lane.live("OVEN")).toMatchObject(rub(1299_00));
    expect(await lane.reader.quarantined()).toEqual(new Set([lane.target("OVEN")]));

    await lane.edit("OVEN", { releaseQuarantine: true });
    expect(await lane.live("OVEN")).toMatchObject(rub(quarantinedMinor));
    expect(await lane.reader.quarantined()).toEqual(new Set());
  });

  test("a quarantine of more than a page is read to its end", async () => {
    const lane = await open();
    await lane.list(...skus(1001).map((sku) => ({ sku })));
    const statuses = await lane.statuses(...skus(1001).map((sku) => lane.write(sku, rub(quarantinedMinor))));
    expect(new Set(statuses)).toEqual(new Set(["quarantined"]));
    expect((await lane.reader.quarantined()).size).toBe(1001);
  });

  test("an unknown or malformed target fails alone, and left out of a read", async () => {
    const lane = await open();
    const writes = ["999999", " ", "9".repeat(300), "OVEN"].map((sku) => lane.write(sku, rub(1199_00)));
    expect(await lane.statuses(...writes)).toEqual([unknownTarget, "rejected", "rejected", "confirmed"]);
    const live = await lane.reader.read(writes.map((write) => write.target));
    expect([...live.keys()]).toEqual([lane.target("OVEN")]);
  });

  test("a zero, negative or unrounded price costs no request", async () => {
    const lane = await open();
    for (const price of [
      rub(0),
      rub(-100),
      rub(NaN),
      rub(1199_50),
      rub(1199_00, 1199_00),
      rub(1199_00, 1200_00),
    ]) {
      const write = { ...lane.write("OVEN", rub(1199_00)), ...price };
      expect(await lane.deliver(write)).toMatchObject([{ status: "rejected", code: "invalid-price" }]);
    }
    expect(await lane.reader.read([])).toEqual(new Map());
    expect(await lane.paths()).toEqual([]);
  });

  test("a price in another currency does not set its bare number", async () => {
    const lane = await open();
    await lane.live("OVEN");
    expect(await lane.statuses(lane.write("OVEN", { ...rub(999_00), currency: "CNY" }))).toEqual([
      "rejected",
    ]);
    expect(await lane.live("OVEN")).toMatchObject(rub(1299_00));
  });

  test("an item that the marketplace loses is not confirmed", async () => {
    const lane = await open();
    await lane.shop.fault("omit-item", { sku: "OVEN", path: writePath, count: 1 });
    const [oven, pan] = await lane.statuses(
      lane.write("OVEN", rub(1199_00)),
      lane.write("PAN", rub(1199_00)),
    );
    expect([oven ?? "unknown", pan]).toEqual(["unknown", "confirmed"]);
  });

  test.each([
    ["garbage", {}, "unknown"],
    ["status", { status: 500 }, "unknown"],
    ["status", { status: 403, body: { message: "Forbidden" } }, "account"],
    ["throttle", {}, "throttled"],
  ])("%s %j fails a write, a settlement and a read as %s", async (fault, extra, kind) => {
    const lane = await open();
    const write = lane.write("OVEN", rub(1199_00), null);
    const verdict = (await lane.send(write)).get(write.target);
    await lane.shop.fault(fault, extra);
    await expect(lane.settleAfresh(verdict, write)).rejects.toMatchObject({ kind });
    await expect(lane.send(lane.write("PAN", rub(1199_00)))).rejects.toMatchObject({ kind });
    await expect(lane.live("OVEN")).rejects.toMatchObject({ kind });
    await expect(lane.reader.quarantined()).rejects.toMatchObject({ kind });
  });
}
