import { randomInt } from "node:crypto";

import { restockIfLow, type Sql } from "@shelfsync/catalog";
import { MARKETPLACES_WITH_ORDERS } from "@shelfsync/registry";
import { repeat, type Service } from "@shelfsync/runtime";
import { sample } from "es-toolkit";

import type { Sandbox } from "./sandbox";
import { accountName, DEMO_SELLERS, STILL_SKU, type DemoSeller } from "./sellers";

const STEP_MS = 1000;
const STEPS_PER_SALE = 4;
/** Each account's oldest orders are left for the visitor to pack. The portal deals with the others. */
const ORDERS_LEFT_TO_PACK = 2;
const PLENTIFUL_SKU = "MUG";
export const RESTOCK_BELOW = 2;

const SHELF = DEMO_SELLERS.flatMap((seller) =>
  seller.products.filter(({ sku }) => sku !== STILL_SKU).map((product) => ({ seller, product })),
);

const takesOrders = (marketplace: string): boolean => marketplace in MARKETPLACES_WITH_ORDERS;

/** Buys, cancels, ships and restocks, and prints each change in what the marketplaces show. */
export async function playBuyers(sql: Sql, sandbox: Sandbox, { log, signal }: Service): Promise<void> {
  const shown = new Map<string, string>();
  let step = 0;

  async function buySomething(): Promise<void> {
    const { seller, product } = sample(SHELF);
    const marketplace = sample(seller.marketplaces.filter(takesOrders));
    const [account, quantity] = [accountName(seller, marketplace), randomInt(1, 4)];
    // An order for the still is a visitor's, and ending it would move that stock.
    const waiting = (await sandbox.unpackedOrders(account)).filter(({ parts }) =>
      parts.every(({ lines }) => lines.every(({ sku }) => sku !== STILL_SKU)),
    );
    for (const order of waiting.slice(ORDERS_LEFT_TO_PACK))
      await sandbox.act(order, randomInt(8) === 0 ? "cancel" : "deliver");
    if (await sandbox.buy(account, product.sku, quantity)) {
      say(seller, product.sku, `a buyer takes ${quantity} on ${marketplace}`);
    } else if (product.onHand !== undefined && !seller.source) {
      const [sku, units, below] = [product.sku, product.onHand, seller.buffer + RESTOCK_BELOW];
      if (await restockIfLow(sql, { tenant: seller.id, sku, units, below }))
        say(seller, sku, `${units} more arrive at the warehouse`);
    }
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

  await leaveOrdersToPack(sandbox);
  await repeat({ name: "the demo", log, signal }, async () => {
    if (++step % STEPS_PER_SALE === 0) await buySomething();
    for (const seller of DEMO_SELLERS) await showChanges(seller);
    return STEP_MS;
  });
}

/** So that there is something to pack from the start. */
async function leaveOrdersToPack(sandbox: Sandbox): Promise<void> {
  for (const { seller, product } of SHELF.filter((each) => each.product.sku === PLENTIFUL_SKU)) {
    for (const marketplace of seller.marketplaces.filter(takesOrders)) {
      const account = accountName(seller, marketplace);
      const waiting = await sandbox.unpackedOrders(account);
      for (let orders = waiting.length; orders < ORDERS_LEFT_TO_PACK; orders++)
        await sandbox.buy(account, product.sku, 1);
    }
  }
}

export function say(seller: DemoSeller, sku: string, news: string): void {
  console.log(`${new Date().toTimeString().slice(0, 8)}  ${seller.id.padEnd(12)} ${sku.padEnd(11)} ${news}`);
}
