import { runCli, waitFor } from "../../stack";
import { retailWeek } from "../../support/retail-week";
import { sandbox } from "../../support/sandbox";
import { emptyShop, MARKETPLACES } from "../../support/shop";

/** Set it to 1 to replay under the marketplaces' real limits. */
const speed = Number(process.env.SHELFSYNC_REPLAY_SPEED ?? 10);
/** One SKU in this many is traded. Set it to 1 for the whole week, which takes minutes. */
const every = Number(process.env.SHELFSYNC_REPLAY_EVERY ?? 20);
const TIMEOUT_MS = 240_000 + 1_500_000 / speed ** 2;

/**
 * Turns the file into each day's steps, and works out every SKU's end figures by plain addition. Odd invoices
 * go to one marketplace and even ones to the other. Each morning ships the orders of the day before yesterday.
 * The file does not say what a cancellation cancels: it takes the SKU's latest unshipped line that is big enough.
 */
function planWeek({ catalog, lines }) {
  const figures = new Map(catalog.map(({ sku, on_hand }) => [sku, { onHand: Number(on_hand), reserved: 0 }]));
  const sellable = lines.filter(({ sku }) => figures.has(sku));
  const days = [];
  for (const dayLines of Map.groupBy(sellable, (line) => line.placed_at.slice(0, 10)).values()) {
    const day = { shipped: days.at(-2)?.orders ?? [], orders: [], cancellations: [], corrections: [] };
    days.push(day);
    for (const [sku, units] of day.shipped.flatMap((order) => [...order.left])) {
      figures.get(sku).onHand -= units;
      figures.get(sku).reserved -= units;
    }
    for (const { order_id: invoice, sku, quantity: text } of dayLines) {
      const quantity = Number(text);
      if (quantity > 0) {
        if (day.orders.at(-1)?.invoice !== invoice)
          day.orders.push({
            invoice,
            marketplace: MARKETPLACES[invoice % 2],
            ordered: new Map(),
            left: new Map(),
          });
        const order = day.orders.at(-1);
        for (const units of [order.ordered, order.left]) units.set(sku, (units.get(sku) ?? 0) + quantity);
        figures.get(sku).reserved += quantity;
      } else if (invoice.startsWith("C")) {
        const order = days
          .slice(-2)
          .flatMap(({ orders }) => orders)
          .findLast(({ left }) => left.get(sku) >= -quantity);
        if (!order) continue;
        order.left.set(sku, order.left.get(sku) + quantity);
        figures.get(sku).reserved += quantity;
        day.cancellations.push({ order, lines: [{ sku, quantity: -quantity }] });
      } else {
        figures.get(sku).onHand += quantity;
        day.corrections.push({ sku, quantity });
      }
    }
  }
  for (const figure of figures.values()) figure.onHand = Math.max(0, figure.onHand);
  return { days, figures };
}

async function inBulk(path, requests) {
  const replies = await sandbox("POST", path, requests);
  expect(replies.filter((reply) => reply.error)).toEqual([]);
  return replies;
}

async function playDay(shop, { shipped, orders, cancellations, corrections }) {
  const act = (order, action) => ({ account: shop[order.marketplace].name, order: order.id, action });
  const unfinished = shipped.filter((order) => [...order.left.values()].some(Boolean));
  await inBulk(
    "orders/actions",
    unfinished.map((order) => act(order, "ship")),
  );
  // Forced, as by a marketplace that is slow to apply a zero, so that what sells does not depend on timing.
  const placed = await inBulk(
    "orders",
    orders.map(({ marketplace, ordered }) => ({
      account: shop[marketplace].name,
      force: true,
      lines: [...ordered].map(([sku, quantity]) => ({ sku, quantity })),
    })),
  );
  orders.forEach((order, index) => (order.id = placed[index].id));
  for (const channel of shop.channels) await shop.polled(channel, TIMEOUT_MS);
  await inBulk(
    "orders/actions",
    cancellations.map(({ order, lines }) => ({ ...act(order, "cancel"), lines })),
  );
  for (const { sku, quantity } of corrections) {
    await shop.sql(
      "UPDATE catalog.stock_levels SET on_hand = greatest(0, on_hand + $3) WHERE tenant_id = $1 AND sku = $2",
      sku,
      quantity,
    );
  }
}

test(
  "a week of retail ends with every SKU at its figure on both marketplaces, and with no 429",
  async () => {
    const week = await retailWeek();
    const catalog = week.catalog.filter((_, index) => index % every === 0);
    const { days, figures } = planWeek({ ...week, catalog });
    const shop = await emptyShop();
    expect(await runCli(["import", week.catalogPath, "--tenant", shop.id])).toMatchObject({ exitCode: 0 });
    for (const marketplace of MARKETPLACES) {
      await shop.connect(
        await shop.addChannel(
          marketplace,
          catalog.map(({ sku }) => ({ sku })),
          { speed },
        ),
        speed,
      );
    }
    await shop.setAccounts("stock_mode = 'live', price_mode = 'unmanaged'");
    for (const channel of shop.channels) await shop.polled(channel);

    for (const day of days) await playDay(shop, day);

    await waitFor(
      async () => {
        const levels = await shop.sql(
          `SELECT sku, on_hand AS "onHand", reserved FROM catalog.inventory WHERE tenant_id = $1 AND sku = ANY($2)`,
          [...figures.keys()],
        );
        expect(levels).toHaveLength(figures.size);
        expect(
          levels
            .filter(
              ({ sku, onHand, reserved }) =>
                onHand !== figures.get(sku).onHand || reserved !== figures.get(sku).reserved,
            )
            .slice(0, 5),
        ).toEqual([]);
        for (const channel of shop.channels) {
          const wrong = (await channel.offers()).filter(
            ({ sku, quantity }) =>
              quantity !== Math.max(0, figures.get(sku).onHand - figures.get(sku).reserved),
          );
          expect(wrong.slice(0, 5)).toEqual([]);
        }
        expect(
          await shop.sql(
            "SELECT sku FROM delivery.ledger WHERE tenant_id = $1 AND dirty_since IS NOT NULL LIMIT 5",
          ),
        ).toEqual([]);
      },
      TIMEOUT_MS,
      1000,
    );
    for (const channel of shop.channels)
      expect(await channel.counters()).toMatchObject({ tooManyRequests: 0, itemThrottles: 0 });
    expect(await shop.sql("SELECT FROM delivery.audit WHERE tenant_id = $1 AND status = 'drift'")).toEqual(
      [],
    );
  },
  2 * TIMEOUT_MS,
);
