// Carries the planned work out, and keeps the journal of what took effect.
import { randomUUID } from "node:crypto";

import type { Entry } from "../checker/evidence.ts";
import { sum } from "../checker/history.ts";
import type { FulfilmentAction } from "../plan/story.ts";
import { FIRST_SKU } from "../plan/renames.ts";
import type { Action, Task } from "../plan/task.ts";
import { sleep } from "../rig/waiting.ts";
import { fulfil } from "./fulfilment.ts";
import { performPriceSlip } from "./price-slips.ts";
import { rename } from "./renames.ts";
import type { Round } from "./round.ts";
import { handIn, takeStock, type Stocktake } from "./stocktakes.ts";

/** A frozen replica is given up on, and may carry the request out when it wakes. */
const API_TIMEOUT_MS = 2000;

export async function runWorkload(
  round: Round,
  tasks: readonly Task[],
  faultsOver: AbortSignal,
): Promise<void> {
  const startMs = Date.now();
  const stocktakes = new Map<string, Stocktake>();
  const started: Promise<void>[] = [];
  function start(tenant: string, action: Action): Promise<void> {
    if (action.kind === "story" || action.kind === "hand-over" || action.kind === "recount")
      return fulfil(round, tenant, action, faultsOver);
    const work = (): Promise<void> =>
      faultsOver.aborted ? Promise.resolve() : perform(round, tenant, action, stocktakes);
    // Buyers do not wait while the seller's systems are down.
    return ["buy", "cancel", "edit-in-portal"].includes(action.kind) ? work() : round.queue.run(tenant, work);
  }
  for (const { atMs, seller, action } of tasks) {
    await sleep(startMs + atMs - Date.now());
    if (faultsOver.aborted) break;
    const done = start(seller.tenant, action);
    // Its failure is thrown below.
    done.catch(() => undefined);
    started.push(done);
  }
  await Promise.all(started);
}

async function perform(
  round: Round,
  tenant: string,
  action: Exclude<Action, FulfilmentAction>,
  stocktakes: Map<string, Stocktake>,
): Promise<void> {
  const { rig, journal, orders } = round;
  const begunMs = Date.now();
  const note = <Value>(entries: Entry<Value>[], sku: string, value: Value): void =>
    void entries.push({ sku, value, begunMs, doneMs: Date.now() });
  const setProduct = (column: string, sku: string, value: unknown): Promise<unknown> =>
    rig.database.rows(`UPDATE catalog.products SET ${column} = $3 WHERE (tenant_id, sku) = ($1, $2)`, [
      tenant,
      sku,
      value,
    ]);

  switch (action.kind) {
    case "count":
      if (action.via === "erp") await round.erp?.count(action.figures);
      else await (action.via === "api" ? countByApi : countBySql)(round, tenant, action.figures);
      for (const [sku, units] of Object.entries(action.figures)) note(journal.figures, sku, units);
      return;
    case "receive":
      // The receipt's id makes it safe to repeat when Postgres dies before it answers.
      await rig.database.rows(
        `WITH fresh AS (INSERT INTO chaos.receipts VALUES ($4) ON CONFLICT DO NOTHING RETURNING 1)
         UPDATE catalog.stock_levels SET on_hand = on_hand + $3 FROM fresh WHERE (tenant_id, ${FIRST_SKU}) = ($1, $2)`,
        [tenant, action.sku, action.value, randomUUID()],
      );
      return note(journal.receipts, action.sku, action.value);
    case "stocktake": {
      const { sku, via } = action;
      const earlier = stocktakes.get(tenant);
      if (earlier) await handIn(round, earlier, via, API_TIMEOUT_MS);
      stocktakes.delete(tenant);
      const shipped = orders.filter((order) => order.sku === sku && order.ended === "ship");
      const count = await takeStock(
        round,
        { tenant, sku, units: onShelf(round, sku) },
        sum(shipped.map(({ units }) => units)),
      );
      if (count) stocktakes.set(tenant, count);
      return;
    }
    case "reprice":
      await setProduct("list_price_minor", action.sku, action.value);
      return note(journal.prices, action.sku, action.value);
    case "rename":
      return rename(round, tenant, action);
    case "misprice":
    case "revert":
      return performPriceSlip(round, tenant, action, API_TIMEOUT_MS);
    case "retitle":
      await setProduct("title", action.sku, action.title);
      return note(journal.titles, action.sku, action.title);
    case "buy": {
      const { account, sku, units } = action;
      // In a list, so that a sold-out offer is an item's error and not the call's.
      const [placed] = await rig.sandbox<{ id?: string }[]>("POST", "orders", [
        { account, sku, quantity: units },
      ]);
      if (placed?.id !== undefined) orders.push({ tenant, account, id: placed.id, sku, units });
      return;
    }
    case "ship":
    case "cancel": {
      const own = orders.filter((order) => order.tenant === tenant && !order.ended);
      // A cancellation often follows its order so closely that one poll sees both.
      const chosen =
        action.kind === "cancel" && action.choice % 2 === 0 ? own.at(-1) : own[action.choice % own.length];
      // An oversold order cannot leave until goods come in.
      if (!chosen || (action.kind === "ship" && chosen.units > onShelf(round, chosen.sku))) return;
      chosen.ended = action.kind;
      return rig.sandbox("POST", "orders/actions", {
        account: chosen.account,
        order: chosen.id,
        action: action.kind,
      });
    }
    case "edit-in-portal":
      return rig.sandbox("PATCH", "offers", {
        account: action.account,
        sku: action.sku,
        quantity: action.units,
      });
    case "trespass": {
      const path = `/tenants/${action.tenant}/stock`;
      const { status } = await rig.askApi("GET", path, {
        key: round.bystanderKey,
        timeoutMs: API_TIMEOUT_MS,
      });
      journal.trespasses.push({ path, status });
    }
  }
}

function onShelf({ journal, orders }: Round, sku: string): number {
  const received = journal.receipts.filter((entry) => entry.sku === sku).map(({ value }) => value);
  const shipped = orders
    .filter((order) => order.sku === sku && order.ended === "ship")
    .map(({ units }) => units);
  return sum(received) - sum(shipped);
}

async function countByApi(
  { rig }: Round,
  tenant: string,
  figures: Readonly<Record<string, number>>,
): Promise<void> {
  // A millisecond on, as the count before it may have been stamped in microseconds.
  await sleep(2);
  const countedAt = new Date().toISOString();
  const items = Object.entries(figures).map(([sku, onHand]) => ({ sku, onHand, countedAt }));
  await rig.api("PATCH", `/tenants/${tenant}/stock`, { items }, API_TIMEOUT_MS);
}

export async function countBySql(
  { rig }: Round,
  tenant: string,
  figures: Readonly<Record<string, number>>,
): Promise<void> {
  await rig.database.rows(
    `UPDATE catalog.stock_levels SET on_hand = value::int, counted_at = clock_timestamp() FROM jsonb_each_text($2)
     WHERE (tenant_id, sku) = ($1, key)`,
    [tenant, figures],
  );
}
