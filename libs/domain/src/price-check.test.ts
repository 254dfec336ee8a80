import fc from "fast-check";

import { checkPrice, isApprovable } from "./price-check";

const SEEDED = { seed: 20261225, numRuns: 500 };
const price = (priceMinor, more = {}) => ({
  ...{ priceMinor, crossedOutMinor: null, currency: "RUB" },
  ...{ basisMinor: priceMinor, promotion: null, hold: null, ...more },
});
const onSale = (priceMinor, basisMinor) => price(priceMinor, { basisMinor, promotion: "sale" });
const live = (priceMinor, more = {}) => ({
  priceMinor,
  crossedOutMinor: null,
  currency: "RUB",
  mixed: false,
  ...more,
});
const check = (wanted, facts = {}) =>
  checkPrice({
    ...{ wanted, maxStepPercent: 30, approved: false, approvalUsed: false },
    ...{ confirmed: price(1299_00), observed: null, settled: true },
    ...{ regularMinor: null, recent: [], ...facts },
  });
const verdict = (...args) => {
  const result = check(...args);
  return result.hold?.code ?? result.kind;
};
const belowFloor = { hold: { code: "below-floor", message: "" } };

test("1,299 typed as 129 is held with both figures, until someone approves it", () => {
  expect(check(price(129_00)).hold).toEqual({
    code: "step-too-large",
    message: "1299.00 RUB to 129.00 RUB is a step of more than 30%",
  });
  expect(check(price(129_00), { approved: true })).toEqual({ kind: "send", reprices: false, corrects: true });
});

test("a digit dropped or added is held at any price, on a first write too", async () => {
  await fc.assert(
    fc.property(fc.integer({ min: 10, max: 1e12 }), fc.nat(9), (rightMinor, digit) => {
      for (const slip of [Math.floor(rightMinor / 10), rightMinor * 10 + digit]) {
        expect(verdict(price(slip), { confirmed: price(rightMinor) })).toBe("step-too-large");
        expect(verdict(price(slip), { confirmed: null, observed: live(rightMinor) })).toBe("step-too-large");
      }
    }),
    SEEDED,
  );
});

test("a step that went out can always be taken back", async () => {
  const amount = fc.integer({ min: 1, max: 200 });
  await fc.assert(
    fc.property(amount, amount, fc.integer({ min: 1, max: 100 }), (a, b, maxStepPercent) => {
      expect(verdict(price(a), { confirmed: price(b), maxStepPercent })).toBe(
        verdict(price(b), { confirmed: price(a), maxStepPercent }),
      );
    }),
    SEEDED,
  );
});

test.each([
  ["a zero, though approved", price(0), { approved: true }, "no-price"],
  [
    "another currency, though approved",
    price(1299_00, { currency: "KZT" }),
    { approved: true },
    "wrong-currency",
  ],
  [
    "an account now read in tenge",
    price(1300_00),
    { observed: live(1299_00, { currency: "KZT" }) },
    "wrong-currency",
  ],
  ["a small step under the floor", price(1298_00, belowFloor), {}, "below-floor"],
  ["the same, approved", price(1298_00, belowFloor), { approved: true }, "send"],
  ["a first price with no live one", price(1299_00), { confirmed: null }, "no-live-price"],
  ["a first price over a live zero", price(1299_00), { confirmed: null, observed: live(0) }, "no-live-price"],
  [
    "a first price over sizes priced apart",
    price(1299_00),
    { confirmed: null, observed: live(1299_00, { mixed: true }) },
    "sizes-differ-live",
  ],
  [
    "the first price in a new currency, over sizes priced apart",
    price(1299_00),
    { confirmed: price(7000_00, { currency: "KZT" }), observed: live(1299_00, { mixed: true }) },
    "sizes-differ-live",
  ],
  ["the price that was confirmed", price(1299_00), {}, "already-shown"],
  ["the same, while another write may land", price(1299_00), { settled: false }, "send"],
  ["the same, with a new crossed-out price", price(1299_00, { crossedOutMinor: 1500_00 }), {}, "send"],
  [
    "the same, over sizes since priced apart",
    price(1299_00),
    { observed: live(1299_00, { mixed: true }) },
    "send",
  ],
  ["a slip of ours that the portal has too", price(129_00), { observed: live(129_00) }, "step-too-large"],
])("%s", (_, wanted, facts, expected) => {
  expect(verdict(wanted, facts)).toBe(expected);
});

test("a slip in the portal does not keep its own repair out", () => {
  expect(check(price(1299_00), { observed: live(129_00) })).toEqual({
    kind: "send",
    reprices: false,
    corrects: true,
  });
});

test("a move of over 2% counts towards the breaker", () => {
  const reprices = (toMinor) => check(price(toMinor), { confirmed: price(1000_00) }).reprices;
  expect([980_00, 979_99, 1020_40, 1020_41].map(reprices)).toEqual([false, true, false, true]);
});

describe("a checked promotion", () => {
  const running = { confirmed: onSale(700_00, 1299_00) };

  test("starts and ends past the step guard and the breaker, and its end may use the last write", () => {
    expect(check(onSale(700_00, 1299_00))).toEqual({ kind: "send", reprices: false, corrects: false });
    expect(check(price(1299_00), running)).toEqual({ kind: "send", reprices: false, corrects: true });
  });

  test("does not hide a slip in the regular price", () => {
    expect(verdict(onSale(700_00, 12_990_00), running)).toBe("step-too-large");
    expect(verdict(price(129_00), running)).toBe("step-too-large");
  });

  // As when a slip is made in the markup band that only the promotion's list price falls in.
  test("does not hide a move of its own price while it runs", () => {
    expect(check(onSale(70_00, 1299_00), running).hold).toEqual({
      code: "step-too-large",
      message: "700.00 RUB to 70.00 RUB is a step of more than 30%",
    });
    expect(check(onSale(600_00, 1299_00), running)).toMatchObject({ kind: "send", reprices: true });
  });
});

test("approval is offered for exactly the holds that it lifts", async () => {
  const currency = fc.constantFrom("RUB", "KZT");
  const amount = fc.constantFrom(0, 129_00, 1299_00);
  const wanted = fc.tuple(amount, currency, fc.constantFrom({}, belowFloor));
  const shown = fc.option(fc.record({ priceMinor: amount, currency, mixed: fc.boolean() }), { freq: 2 });
  await fc.assert(
    fc.property(wanted, shown, fc.boolean(), ([priceMinor, code, more], seen, everConfirmed) => {
      const decision = price(priceMinor, { currency: code, ...more });
      const facts = { observed: seen && live(0, seen), confirmed: everConfirmed ? price(1299_00) : null };
      const { hold } = check(decision, facts);
      fc.pre(hold !== undefined);
      expect(isApprovable(priceMinor, hold.code)).toBe(
        check(decision, { ...facts, approved: true }).kind !== "hold",
      );
    }),
    SEEDED,
  );
});

describe("while a promotion of the marketplace has rewritten the price", () => {
  const observed = live(600_00, { marketplacePromotion: { name: "Winter" } });

  test("neither the same price again nor a first one ends it", () => {
    expect(check(price(1299_00), { observed })).toEqual({ kind: "promoted", promotionName: "Winter" });
    expect(verdict(price(1299_00), { observed, confirmed: null })).toBe("promoted");
    expect(verdict(price(1299_00), { observed, approved: true, approvalUsed: true })).toBe("promoted");
  });

  test("a price that the seller changed or approved goes, and a slip is still held", () => {
    expect(verdict(price(1199_00), { observed })).toBe("send");
    expect(verdict(price(1299_00), { observed, approved: true })).toBe("send");
    expect(verdict(price(129_00), { observed })).toBe("step-too-large");
  });
});
