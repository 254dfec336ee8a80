import fc from "fast-check";

import {
  extraChanges,
  formatExtraChange,
  keepBeside,
  ownExtras,
  planPrice,
  settleDisplacement,
  showsPrice,
  sparesWrite,
  withOwnExtras,
  type Displacement,
  type ShownPrice,
} from "./price-extras";

const keep = keepBeside((priceMinor, crossedOutMinor) => crossedOutMinor > priceMinor);
const rub = (priceMinor: number, crossedOutMinor: number | null = null): ShownPrice => ({
  priceMinor,
  crossedOutMinor,
  currency: "RUB",
});

test("the seller's crossed-out price survives any writes that land, fail, land late or meet a slip", async () => {
  const price = fc.constantFrom(100, 200, 300, 400);
  const step = fc.oneof(
    {
      weight: 4,
      arbitrary: fc.record({
        wanted: fc.tuple(price, fc.constantFrom(null, 500, 600)).map(([paid, ours]) => rub(paid, ours)),
        fate: fc.constantFrom("lands", "lands", "fails", "late"),
      }),
    },
    fc.record({ slipMinor: fc.constantFrom(10, 20) }),
    fc.constantFrom("late writes land", "read-back"),
  );
  await fc.assert(
    fc.property(fc.constantFrom(null, 250, 450), fc.array(step, { maxLength: 12 }), (ownMinor, steps) => {
      let live = rub(100, ownMinor);
      let memory: Displacement | undefined;
      let confirmed: ShownPrice | undefined;
      let late: ShownPrice[] = [];
      // As in the ledger: until a write is confirmed that left after the lost ones could land.
      let inDoubt = false;
      for (const each of [...steps, "late writes land", { wanted: rub(100), fate: "lands" }] as const) {
        if (each === "late writes land") {
          if (late.length > 0) confirmed = undefined;
          [live, late] = [late.at(-1) ?? live, []];
        } else if (each === "read-back") {
          const own = ownExtras(live, memory);
          if (confirmed && !inDoubt && showsPrice(keep, live, confirmed, own))
            memory = settleDisplacement(keep, confirmed, live, own);
        } else if ("slipMinor" in each) live = { ...live, priceMinor: each.slipMinor };
        else {
          const plan = planPrice(keep, each.wanted, live, memory && { ...memory, inDoubt });
          const allowed = ownMinor !== null && ownMinor > each.wanted.priceMinor ? ownMinor : null;
          expect(plan.price).toEqual(rub(each.wanted.priceMinor, each.wanted.crossedOutMinor ?? allowed));
          memory = plan.displacement;
          confirmed = each.fate === "lands" ? each.wanted : undefined;
          if (each.fate === "lands") live = plan.price;
          if (each.fate === "late") late.push(plan.price);
          inDoubt = late.length > 0 || (inDoubt && each.fate !== "lands");
        }
      }
      expect(live).toEqual(rub(100, ownMinor));
      expect(settleDisplacement(keep, rub(100), live, ownExtras(live, memory))).toBeUndefined();
    }),
    { seed: 1299, numRuns: 2000 },
  );
});

test("a crossed-out price that the seller sets during our promotion is the one that comes back", () => {
  const promotion = planPrice(keep, rub(80, 100), rub(100, 150));
  const repair = planPrice(keep, rub(80, 100), rub(80, 170), promotion.displacement);
  expect(repair.price).toEqual(rub(80, 100));
  expect(planPrice(keep, rub(100), repair.price, repair.displacement).price).toEqual(rub(100, 170));
});

test("figures in a former currency do not come back", () => {
  const { displacement } = planPrice(keep, rub(200), rub(100, 150));
  const inTenge = { ...rub(120), currency: "KZT" };
  expect(planPrice(keep, inTenge, { ...inTenge, priceMinor: 200 }, displacement)).toEqual({ price: inTenge });
});

test("a read-back spares a write beside the seller's crossed-out price, and never beside ours", () => {
  expect(sparesWrite(rub(100, 150), rub(100), null)).toBe(true);
  expect(sparesWrite(rub(100, 150), rub(100, 120), null)).toBe(false);
  expect(sparesWrite(withOwnExtras(rub(100, 150), {}), rub(100), null)).toBe(false);
  expect(sparesWrite(rub(100, 150), rub(100), rub(100, 150))).toBe(false);
  expect(sparesWrite(rub(669_33), { ...rub(670_00), unroundedMinor: 669_33 }, null)).toBe(true);
  expect(sparesWrite(rub(669_33), rub(670_00), null)).toBe(false);
});

test("what the vendor forbids is told in words, and what our promotion displaces is no matter for the inbox", () => {
  const live = { ...rub(100_00, 150_00), extras: { minimumMinor: 90_00 } };
  const { price, displacement } = planPrice(keep, rub(160_00), live);
  expect(displacement?.setAside).toBe("crossed-out price 150.00 RUB");
  expect(
    extraChanges(rub(160_00), live, ownExtras(live), price).map((change) => formatExtraChange(change, "RUB")),
  ).toEqual([
    "crossed-out price 150.00 RUB to none (set aside until the marketplace allows it)",
    "minimum price stays 90.00 RUB",
  ]);
  expect(planPrice(keep, rub(95_00, 100_00), live).displacement?.setAside).toBeNull();
});
