// G5 against a real shelf: things happen to it in one order, and Shelfsync hears of them in another.
import fc from "fast-check";

import { moment, quietShelf } from "../support/quiet-shelf";

const OPENING = 30;

const steps = fc.array(
  fc.record({
    kind: fc.constantFrom(
      ...["order", "order", "ship", "ship", "cancel", "poll", "poll"],
      ...["report", "arrive", "inspect", "lose", "receive", "count", "count", "submit", "resend", "set"],
    ),
    pick: fc.nat(11),
    flag: fc.boolean(),
  }),
  { minLength: 20, maxLength: 40, size: "max" },
);

/** The goods, the marketplace and the seller. It knows nothing of how Shelfsync keeps its books. */
class World {
  shelf = OPENING;
  orders = [];
  counts = [];
  /** The count that stands, and how many units had vanished unnoticed by then. */
  latest = { at: new Date(0), lost: 0 };
  lost = 0;
  polledAt;

  constructor(readonly shop) {}

  find(state, pick) {
    const found = this.orders.filter((order) => order.state === state);
    return found[pick % found.length];
  }

  move(from, to, pick, change = {}) {
    const order = this.find(from, pick);
    return order && Object.assign(order, { state: to, ...change });
  }

  async order({ pick }) {
    const units = 1 + (pick % 2);
    if (this.orders.reduce((sum, order) => sum + order.units, units) + this.lost <= OPENING)
      this.orders.push({ id: String(this.orders.length), units, state: "open", placedAt: await moment() });
  }

  async ship({ pick, flag: isDated }) {
    // A whole second would be read as rounded.
    let at = await moment();
    while (at.getMilliseconds() === 0) at = await moment();
    this.shelf -=
      this.move("open", "shipped", pick, { shippedBy: isDated ? at : undefined, hasLeft: true })?.units ?? 0;
  }

  cancel({ pick }) {
    this.move("open", "cancelled", pick);
  }

  async poll() {
    const begunAt = await moment();
    for (const order of this.orders.filter(({ state, seenAs }) => state !== seenAs)) {
      const { id, units, state, hasLeft, placedAt, shippedBy } = order;
      const [open, shipped] = [state === "open" ? units : 0, hasLeft ? units : 0];
      await this.shop.see(id, open, shipped, { placedAt, shippedBy, openAt: this.polledAt });
      order.seenAs = state;
    }
    this.polledAt = begunAt;
  }

  async report({ pick }) {
    await this.poll();
    const order = this.move("shipped", "returning", pick);
    if (order) await this.shop.takeBack(order.id, order.units);
  }

  arrive({ pick }) {
    this.shelf += this.move("returning", "back", pick)?.units ?? 0;
  }

  async inspect({ pick }) {
    const order = this.move("back", "restocked", pick);
    if (order) await this.shop.restock(order.id);
  }

  lose() {
    if (this.orders.reduce((sum, order) => sum + order.units, 1) + this.lost > OPENING) return;
    this.shelf -= 1;
    this.lost += 1;
  }

  async receive() {
    this.shelf += 3;
    await this.shop.sql("UPDATE catalog.stock_levels SET on_hand = on_hand + 3 WHERE tenant_id = $1");
  }

  async count() {
    this.counts.push({ units: this.shelf, lost: this.lost, at: await moment() });
  }

  async submit({ pick, flag: bySql }) {
    const count = this.counts[pick % this.counts.length];
    if (!count) return;
    if (bySql)
      await this.shop.sql(
        `INSERT INTO catalog.stock_levels AS s VALUES ($1, 'MUG', 'main', $2, $3) ON CONFLICT (tenant_id, sku, warehouse)
         DO UPDATE SET on_hand = excluded.on_hand, counted_at = excluded.counted_at WHERE s.counted_at <= excluded.counted_at`,
        count.units,
        count.at,
      );
    else await this.shop.patch({ onHand: count.units, countedAt: count.at });
    if (count.at > this.latest.at) this.latest = count;
  }

  resend({ flag }) {
    return this.submit({ pick: this.counts.indexOf(this.latest), flag });
  }

  async set({ flag: bySql }) {
    if (bySql)
      await this.shop.sql("UPDATE catalog.stock_levels SET on_hand = $2 WHERE tenant_id = $1", this.shelf);
    else await this.shop.patch({ onHand: this.shelf });
    this.latest = { lost: this.lost, at: await moment() };
  }

  async catchUp() {
    await this.poll();
    while (this.find("back", 0)) await this.inspect({ pick: 0 });
  }
}

test("G5: once all is heard, the books never show more than the shelf, and less only by what they call doubtful", async () => {
  const seen = { exact: 0, lower: 0 };
  await fc.assert(
    fc.asyncProperty(steps, async (sequence) => {
      const shop = await quietShelf({ MUG: OPENING });
      const world = new World(shop);
      for (const step of sequence) await world[step.kind](step);
      await world.catchUp();

      const { onHand, reserved } = await shop.level("MUG");
      const [{ doubtful = 0 } = {}] = await shop.sql(
        "SELECT doubtful FROM catalog.doubtful_counts WHERE tenant_id = $1",
      );
      // Only a count can show a loss.
      const knowable = world.shelf + world.lost - world.latest.lost;
      expect(onHand).toBeLessThanOrEqual(knowable);
      expect(onHand).toBeGreaterThanOrEqual(knowable - doubtful);
      expect(reserved).toBe(
        world.orders.reduce((sum, { state, units }) => sum + (state === "open" ? units : 0), 0),
      );
      seen[onHand === knowable ? "exact" : "lower"] += 1;

      await world.set({ flag: true });
      expect(await shop.onHand()).toBe(world.shelf);
    }),
    { seed: 20261231, numRuns: 30, endOnFailure: true },
  );
  expect(Math.min(seen.exact, seen.lower)).toBeGreaterThan(2);
});
