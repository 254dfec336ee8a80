import fc from "fast-check";

import { APPLY_GRACE_MS, stockVerdict } from "./stock-tickets";

const figure = fc.nat(6);
const optional = <T>(value: fc.Arbitrary<T>) => fc.option(value, { nil: undefined });

test("only the figure itself confirms a write, and every wait ends", async () => {
  const situation = fc.record({
    quantity: figure,
    previousQuantity: optional(figure),
    shown: fc.option(figure),
    updatedAt: optional(fc.nat(2).map((timeMs) => new Date(timeMs))),
    acceptedAtMs: optional(fc.nat(2)),
    waitedMs: fc.nat(2 * APPLY_GRACE_MS),
  });
  await fc.assert(
    fc.property(situation, ({ quantity, previousQuantity, shown, updatedAt, ...wait }) => {
      const write = { target: "A", offerId: "A", location: "1", urgent: false, quantity, previousQuantity };
      const verdict = stockVerdict(write, { quantity: shown, updatedAt }, wait);
      const otherwise = wait.waitedMs < APPLY_GRACE_MS ? [undefined, "unknown"] : ["unknown"];
      expect(shown === quantity ? ["confirmed"] : otherwise).toContain(verdict?.status);
    }),
    { seed: 420 },
  );
});
