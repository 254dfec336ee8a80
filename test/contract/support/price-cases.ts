// What every price writer and reader promises, whichever marketplace it serves.
import fc from "fast-check";

import { type PriceDesk, rub } from "./price-desk";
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
  open: () => Promise<PriceDesk>,
  { writePath, quarantinedMinor = 129_00, unknownTarget = "rejected" }: PriceHabits,
): void {
  test("more than a batch of assorted rounded prices is taken, and reads back exactly", async () => {
    const desk = await open();
    const crossedOut = fc.option(
      fc.oneof(fc.integer({ min: 1000, max: 1100 }), fc.integer({ min: 1000, max: 21_000 })),
    );
    const samples = await fc.sample(fc.tuple(fc.integer({ min: 3_00, max: 15_000_00 }), crossedOut), {
      seed: 1299,
      numRuns: 1200,
    });
    await desk.list(
      ...samples.map(([minor], index) => ({ sku: `S${index}`, priceMinor: Math.ceil(minor / 90) * 100 })),
    );
    const writes = samples.map(([minor, permille], index) =>
      desk.write(`S${index}`, rub(minor, permille && Math.floor((minor * permille) / 1000)), null),
    );

    expect(new Set(await desk.statuses(...writes))).toEqual(new Set(["confirmed"]));
    const live = await desk.reader.read(writes.map((write) => write.target));
    expect(writes.map(({ target }) => ({ ...live.get(target), target, previousMinor: null }))).toMatchObject(
      writes.map((write) => ({ ...write, mixed: false })),
    );
  });

  test("the end of a promotion clears its crossed-out price", async () => {
    const desk = await open();
    await desk.deliver(desk.write("OVEN", rub(1200_00, 1500_00)));
    expect(await desk.live("OVEN")).toMatchObject(rub(1200_00, 1500_00));
    await desk.deliver(desk.write("OVEN", rub(1500_00), 1200_00));
    expect(await desk.live("OVEN")).toMatchObject(rub(1500_00));
  });

  test("a steep fall is quarantined until the seller releases it, and its neighbour is delivered", async () => {
    const desk = await open();
    const writes = [desk.write("OVEN", rub(quarantinedMinor)), desk.write("PAN", rub(1199_00))];
    expect(await desk.statuses(...writes)).toEqual(["quarantined", "confirmed"]);
    expect(await desk.live("OVEN")).toMatchObject(rub(1299_00));
    expect(await desk.reader.quarantined()).toEqual(new Set([desk.target("OVEN")]));

    await desk.edit("OVEN", { releaseQuarantine: true });
    expect(await desk.live("OVEN")).toMatchObject(rub(quarantinedMinor));
    expect(await desk.reader.quarantined()).toEqual(new Set());
  });

  test("a quarantine of more than a page is read to its end", async () => {
    const desk = await open();
    await desk.list(...skus(1001).map((sku) => ({ sku })));
    const statuses = await desk.statuses(...skus(1001).map((sku) => desk.write(sku, rub(quarantinedMinor))));
    expect(new Set(statuses)).toEqual(new Set(["quarantined"]));
    expect((await desk.reader.quarantined()).size).toBe(1001);
  });

  test("an unknown or malformed target fails alone, and left out of a read", async () => {
    const desk = await open();
    const writes = ["999999", " ", "9".repeat(300), "OVEN"].map((sku) => desk.write(sku, rub(1199_00)));
    expect(await desk.statuses(...writes)).toEqual([unknownTarget, "rejected", "rejected", "confirmed"]);
    const live = await desk.reader.read(writes.map((write) => write.target));
    expect([...live.keys()]).toEqual([desk.target("OVEN")]);
  });

  test("a zero, negative or unrounded price costs no request", async () => {
    const desk = await open();
    for (const price of [
      rub(0),
      rub(-100),
      rub(NaN),
      rub(1199_50),
      rub(1199_00, 1199_00),
      rub(1199_00, 1200_00),
    ]) {
      const write = { ...desk.write("OVEN", rub(1199_00)), ...price };
      expect(await desk.deliver(write)).toMatchObject([{ status: "rejected", code: "invalid-price" }]);
    }
    expect(await desk.reader.read([])).toEqual(new Map());
    expect(await desk.paths()).toEqual([]);
  });

  test("a price in another currency does not set its bare number", async () => {
    const desk = await open();
    await desk.live("OVEN");
    expect(await desk.statuses(desk.write("OVEN", { ...rub(999_00), currency: "CNY" }))).toEqual([
      "rejected",
    ]);
    expect(await desk.live("OVEN")).toMatchObject(rub(1299_00));
  });

  test("an item that the marketplace loses is not confirmed", async () => {
    const desk = await open();
    await desk.shop.fault("omit-item", { sku: "OVEN", path: writePath, count: 1 });
    const [oven, pan] = await desk.statuses(
      desk.write("OVEN", rub(1199_00)),
      desk.write("PAN", rub(1199_00)),
    );
    expect([oven ?? "unknown", pan]).toEqual(["unknown", "confirmed"]);
  });

  test.each([
    ["garbage", {}, "unknown"],
    ["status", { status: 500 }, "unknown"],
    ["status", { status: 403, body: { message: "Forbidden" } }, "account"],
    ["throttle", {}, "throttled"],
  ])("%s %j fails a write, a settlement and a read as %s", async (fault, extra, kind) => {
    const desk = await open();
    const write = desk.write("OVEN", rub(1199_00), null);
    const verdict = (await desk.send(write)).get(write.target);
    await desk.shop.fault(fault, extra);
    await expect(desk.settleAfresh(verdict, write)).rejects.toMatchObject({ kind });
    await expect(desk.send(desk.write("PAN", rub(1199_00)))).rejects.toMatchObject({ kind });
    await expect(desk.live("OVEN")).rejects.toMatchObject({ kind });
    await expect(desk.reader.quarantined()).rejects.toMatchObject({ kind });
  });
}
