import { randomInt } from "node:crypto";

import { restockIfLow, type Sql } from "@shelfsync/catalog";
import { MARKETPLACES_WITH_ORDERS } from "@shelfsync/registry";
import { repeat, type Service } from "@shelfsync/runtime";
import { sample } from "es-toolkit";

import type { Sandbox } from "./sandbox";
import { accountName, DEMO_SELLERS, STILL_SKU, type DemoSeller } from "./sellers";

const STEP_MS = 1000;
const STEPS_PER_SALE = 4;
const OPEN_ORDERS_KEPT = 8;
const RESTOCK_BELOW = 2;

const SHELF = DEMO_SELLERS.flatMap((seller) =>
  seller.products.filter(({ sku }) => sku !== STILL_SKU).map((product) => ({ seller, product })),
);

const takesOrders = (marketplace: string): boolean => marketplace in MARKETPLACES_WITH_ORDERS;

/** Buys, cancels, ships and restocks, and prints each change in what the marketplaces show. */
export async function playBuyers(sql: Sql, sandbox: Sandbox, { log, signal }: Service): Promise<void> {
  const accounts = DEMO_SELLERS.flatMap((seller) =>
    seller.marketplaces.filter(takesOrders).map((marketplace) => accountName(seller, marketplace)),
  );
  const openOrders = (await Promise.all(accounts.map((account) => sandbox.unshippedOrders(account)))).flat();
  const shown = new Map<string, string>();
  let step = 0;

  async function buySomething(): Promise<void> {
    const { seller, product } = sample(SHELF);
    const marketplace = sample(seller.marketplaces.filter(takesOrders));
    const [account, quantity] = [accountName(seller, marketplace), randomInt(1, 4)];
    const id = await sandbox.buy(account, product.sku, quantity);
    if (id !== undefined) {
      openOrders.push({ id, account });
      say(seller, product.sku, `a buyer takes ${quantity} on ${marketplace}`);
    } else if (product.onHand !== undefined) {
      const [sku, units, below] = [product.sku, product.onHand, seller.buffer + RESTOCK_BELOW];
      if (await restockIfLow(sql, { tenant: seller.id, sku, units, below }))
        say(seller, sku, `${units} more arrive at the warehouse`);
    }
    const oldest = openOrders.length > OPEN_ORDERS_KEPT ? openOrders.shift() : undefined;
    if (oldest) await sandbox.act(oldest, randomInt(8) === 0 ? "cancel" : "deliver");
  }

  async function showChanges(seller: DemoSeller): Promise<void> {
    const offers = await Promise.all(
      seller.marketplaces.map((marketplace) => sandbox.offers({ account: accountName(seller, marketplace) })),
    );
    for (const { sku } of seller.products) {
      const quantities = offers.map((list) => list.find((offer) => offer.sku === sku)?.quantity);
      const line = seller.marketplaces
        .map((marketplace, index) => `${marketplace} ${quantities[index] ?? "-"}`)
        .join(", ");
      // An advertisement has no quantity: it runs, or it does not.
      const most = Math.max(...quantities.map((quantity) => quantity ?? 0));
      const agreed = seller.marketplaces.every(
        (marketplace, index) => quantities[index] === (takesOrders(marketplace) ? most : Math.min(most, 1)),
      );
      if (shown.get(`${seller.id}/${sku}`) !== line) say(seller, sku, `${line}${agreed ? " (in step)" : ""}`);
      shown.set(`${seller.id}/${sku}`, line);
    }
  }

  await repeat({ name: "the demo", log, signal }, async () => {
    if (++step % STEPS_PER_SALE === 0) await buySomething();
    for (const seller of DEMO_SELLERS) await showChanges(seller);
    return STEP_MS;
  });
}

function say(seller: DemoSeller, sku: string, news: string): void {
  console.log(`${new Date().toTimeString().slice(0, 8)}  ${seller.id.padEnd(12)} ${sku.padEnd(11)} ${news}`);
}
