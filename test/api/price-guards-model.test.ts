// G9: random sequences of operations on real Postgres, against a model that knows only the rules in docs/operate/prices.md.
import fc from "fast-check";

import { priceLane } from "./price-lane";

/** Neighbours are a small step apart. All are multiples of 20, so that no markup or discount needs rounding. */
const PRICES = [120, 560, 760, 1000, 1280, 1720];
const SEEDED = { seed: 20261231, numRuns: 20 };

const operation = fc.oneof(
  { weight: 6, arbitrary: fc.record({ kind: fc.constant("list"), value: fc.constantFrom(...PRICES) }) },
  { weight: 1, arbitrary: fc.record({ kind: fc.constant("markup"), value: fc.constantFrom(0, 100) }) },
  {
    weight: 4,
    arbitrary: fc.record({ kind: fc.constant("revert"), back: fc.constantFrom(1, 1, 1, 2, 3, 5) }),
  },
  { weight: 1, arbitrary: fc.record({ kind: fc.constant("approve") }) },
  { weight: 3, arbitrary: fc.record({ kind: fc.constant("promotion") }) },
  { weight: 2, arbitrary: fc.record({ kind: fc.constant("wait"), hours: fc.constantFrom(7, 13, 25) }) },
);

class Model {
  catalog = { list: 1000, markup: 0 };
  promoted = false;
  /** The last confirmed regular price, what buyers pay, and the regular price that is held. */
  regular = 1000;
  shown = 1000;
  held = null;
  hours = 0;
  replaced = [];
  changes = [];
  seen = new Set();

  get wanted() {
    return this.catalog.list * (1 + this.catalog.markup / 100);
  }

  get wantedPrice() {
    return this.promoted ? this.wanted * 0.75 : this.wanted;
  }

  confirm({ restarts }) {
    const replaced = { price: this.regular, hours: this.hours };
    this.replaced = restarts ? [] : [...this.replaced, replaced];
    [this.regular, this.shown, this.held] = [this.wanted, this.wantedPrice, null];
  }

  judge() {
    const isWild = (from) => Math.min(from, this.wanted) * 100 < Math.max(from, this.wanted) * 70;
    const recent = this.replaced.filter(({ hours }) => this.hours - hours < 24);
    const addsUp = this.wanted !== this.regular && recent.some(({ price }) => isWild(price));
    if (!isWild(this.regular) && !addsUp) return this.confirm({ restarts: false });
    this.seen.add(isWild(this.regular) ? "one large step" : "small steps that add up");
    this.held = this.wanted;
    if (this.promoted || this.shown === this.regular) return;
    this.seen.add("a fallback");
    this.shown = this.regular;
  }

  change(column, to, id) {
    const { regular, shown } = this;
    this.changes.push({ id, column, to, from: this.catalog[column], regular, shown });
    this.catalog[column] = to;
    this.judge();
  }

  revert({ column, from, to, regular, shown }) {
    if (this.catalog[column] !== to) return;
    const wasOut = this.held === null;
    this.catalog[column] = from;
    const restores = this.wanted === regular && (!this.promoted || this.wantedPrice === shown);
    this.seen.add(wasOut && restores ? "a revert that restores" : "a revert that is guarded");
    if (wasOut && restores) this.confirm({ restarts: true });
    else this.judge();
  }
}

const PERFORM = {
  async list(lane, model, { value }) {
    if (value !== model.catalog.list) model.change("list", value, await lane.price("OVEN", value));
  },
  async markup(lane, model, { value }) {
    const statement = "UPDATE catalog.markup_bands SET percent = $2 WHERE tenant_id = $1";
    if (value !== model.catalog.markup) model.change("markup", value, await lane.change(statement, value));
  },
  async revert(lane, model, { back }) {
    const change = model.changes.at(-back);
    if (!change) return;
    await lane.revert(change.id);
    model.revert(change);
  },
  async approve(lane, model) {
    if (model.held === null) return;
    await lane.approve();
    model.seen.add("an approval");
    model.confirm({ restarts: true });
  },
  async promotion(lane, model) {
    // A promotion is not scheduled over a held price.
    if (!model.promoted && model.held !== null) return;
    await (model.promoted ? lane.endPromotions() : lane.promote("OVEN", { percentOff: 25 }));
    model.promoted = !model.promoted;
    model.judge();
  },
  async wait(lane, model, { hours }) {
    await lane.passHours(hours);
    model.hours += hours;
  },
};

test("after any price changes, approvals, reverts, promotions and waits, the price on sale and the hold are the model's", async () => {
  const seen = new Set();
  await fc.assert(
    fc.asyncProperty(fc.array(operation, { minLength: 25, maxLength: 30 }), async (operations) => {
      const [lane, model] = [await priceLane({ OVEN: 1000 }), new Model()];
      await lane.shop.sql("INSERT INTO catalog.markup_bands VALUES ($1, 'a', 0, 0)");
      for (const [step, each] of operations.entries()) {
        await PERFORM[each.kind](lane, model, each);
        expect({ step, shown: lane.shown.OVEN, holds: await lane.holds() }).toEqual({
          step,
          shown: model.shown,
          holds: model.held === null ? [] : [`OVEN ${model.wantedPrice} step-too-large`],
        });
      }
      for (const outcome of model.seen) seen.add(outcome);
    }),
    { ...SEEDED, endOnFailure: true },
  );
  expect([...seen].sort()).toEqual([
    "a fallback",
    "a revert that is guarded",
    "a revert that restores",
    "an approval",
    "one large step",
    "small steps that add up",
  ]);
});
