// Goods arrive for the sellers who have a source, and are counted in their own systems.

import { repeat, type Service } from "@shelfsync/runtime";
import { minBy } from "es-toolkit";

import { api } from "../api";
import { RESTOCK_BELOW, say } from "./buyers";
import type { Sandbox } from "./sandbox";
import { DEMO_SELLERS, type DemoSeller } from "./sellers";
import { SYSTEMS, type System } from "./systems";

const DELIVERY_EVERY_MS = 20_000;

export async function playDeliveries(sandbox: Sandbox, { log, signal }: Service): Promise<void> {
  await Promise.all(
    DEMO_SELLERS.map(async (seller) => {
      if (!seller.source) return;
      const system = SYSTEMS[seller.source](seller, sandbox);
      const lastCounts = new Map<string, number>();
      await repeat({ name: `${seller.id}'s deliveries`, log, signal }, async () => {
        await step(seller, system, lastCounts);
        return DELIVERY_EVERY_MS;
      });
    }),
  );
}

async function step(seller: DemoSeller, system: System, lastCounts: Map<string, number>): Promise<void> {
  const params = { tenant: seller.id };
  const { items: levels } = await api("GET /tenants/:tenant/stock", { params, query: { limit: 1000 } });
  const shelves = seller.products.flatMap((product) => {
    const level = levels.find(({ sku, warehouse }) => sku === product.sku && warehouse === "main");
    return level
      ? { ...product, full: product.onHand ?? 0, onHand: level.onHand, available: level.available }
      : [];
  });
  const source = (await api("GET /tenants/:tenant/sources", { params })).items.find(
    ({ id }) => id === seller.source,
  );
  if (!source) {
    // Its imports outlast a source that a visitor has deleted.
    const { items } = await api("GET /tenants/:tenant/imports", {
      params,
      query: { source: seller.source, limit: 1 },
    });
    if (items.length > 0) return;
    await system.connect(shelves);
    for (const { sku, onHand } of shelves) lastCounts.set(sku, onHand);
    return;
  }

  const due = shelves.filter(
    ({ sku, available }) => sku !== seller.leftToVisitors || available < seller.buffer + RESTOCK_BELOW,
  );
  const shelf = minBy(due, ({ available, full }) => available / full);
  if (!shelf || source.health === "paused") return;
  let onHand = shelf.onHand + Math.max(1, shelf.full - shelf.available);
  // The same figure again would be taken for the same count.
  if (onHand === lastCounts.get(shelf.sku)) onHand++;
  say(seller, shelf.sku, `${onHand - shelf.onHand} more arrive, and ${system.name} now says ${onHand}`);
  await system.record({ ...shelf, onHand });
  lastCounts.set(shelf.sku, onHand);
}
