// One account's prices on real Postgres, with the steps of the bridge and the price lane taken by hand.
import { randomUUID } from "node:crypto";

import { addCheckedPromotion, readPriceState } from "@shelfsync/catalog";
import {
  claimRows,
  decideRows,
  foldDesired,
  priceTargets,
  priceValue,
  readLaneStatus,
  selectDue,
  selectUncheckedPrices,
  settleLease,
} from "@shelfsync/ledger";
import { MARKETPLACES } from "@shelfsync/registry";

import { takePartitions } from "../../libs/delivery/workers/src/ownership";
import { guardPrice } from "../../services/price-sync/src/guards";
import { api } from "../support/api";
import { database, emptyShop } from "../support/shop";

const HOUR_MS = 3_600_000;
const TIMING = { itemIntervalMs: 0, lateApplyMs: 60_000, overdueAfterMs: HOUR_MS, speed: 1 };
const SILENT = { debug() {}, info() {}, warn() {}, error() {}, isLevelEnabled: () => false };

/** Amounts are in roubles. Each product has ten on hand, and its price is live and confirmed. */
export async function priceLane(roubles) {
  const lane = new PriceLane(await emptyShop());
  await lane.open(roubles);
  return lane;
}

class PriceLane {
  /** What buyers pay, by SKU. */
  shown = {};
  written = [];
  version = 0;
  currency = "RUB";

  constructor(shop) {
    this.shop = shop;
    this.key = { kind: "price", tenantId: shop.id, account: "a", marketplace: "ozon" };
  }

  async open(roubles) {
    const { shop } = this;
    [this.fence] = await takePartitions(database, shop.id, randomUUID(), [0]);
    await shop.sql(
      "INSERT INTO catalog.accounts (tenant_id, id, marketplace, seller_id, sandbox, price_mode) VALUES ($1, 'a', 'ozon', $1, true, 'live')",
    );
    for (const [sku, price] of Object.entries(roubles)) await shop.addProducts({ [sku]: 10 }, price * 100);
    await this.list(roubles);
  }

  async list(roubles) {
    Object.assign(this.shown, roubles);
    await this.shop.sql(
      "INSERT INTO catalog.listings (tenant_id, account, offer_id, sku, price_target) SELECT $1, 'a', sku, sku, sku FROM jsonb_object_keys($2) sku",
      roubles,
    );
    await this.sync();
  }

  /** Runs a statement as one change, lets it take its course, and gives the change's id. */
  async change(statement, ...values) {
    const change = randomUUID();
    await database.transaction(async (sql) => {
      await sql.rows("SELECT set_config('shelfsync.change_id', $1, true)", [change]);
      await sql.rows(statement, [this.shop.id, ...values]);
    });
    await this.sync();
    return change;
  }

  set(sku, assignments) {
    return this.change(`UPDATE catalog.products SET ${assignments} WHERE (tenant_id, sku) = ($1, $2)`, sku);
  }

  price(sku, roubles) {
    return this.set(sku, `list_price_minor = ${roubles * 100}`);
  }

  async promote(sku, { checked = true, ...terms }) {
    await this.schedule(sku, terms);
    await this.shop.sql(
      "UPDATE catalog.promotions SET checked = $2 WHERE tenant_id = $1 AND starts_at > now()",
      checked,
    );
    await this.startPromotions();
  }

  schedule(sku, { percentOff = null, roubles = null }) {
    return addCheckedPromotion(database, {
      ...{ tenantId: this.shop.id, id: randomUUID(), skus: [sku] },
      ...{ startsAt: new Date(Date.now() + HOUR_MS), endsAt: new Date(Date.now() + 9000 * HOUR_MS) },
      ...{ percentOff, listPriceMinor: roubles && roubles * 100 },
    });
  }

  startPromotions() {
    return this.change(
      "UPDATE catalog.promotions SET starts_at = now() - interval '1 minute' WHERE tenant_id = $1 AND starts_at > now()",
    );
  }

  endPromotions() {
    return this.change(
      "UPDATE catalog.promotions SET ends_at = now() WHERE tenant_id = $1 AND ends_at > now()",
    );
  }

  async revert(change) {
    const outcome = await api("POST", `/tenants/${this.shop.id}/price-changes/${change}/revert`);
    await this.sync();
    return outcome;
  }

  async approve() {
    const items = await this.shop.sql(
      "SELECT account, target, value FROM delivery.holds WHERE tenant_id = $1",
    );
    await api("POST", `/tenants/${this.shop.id}/holds/approve`, { items });
    await this.sync();
  }

  /** As `SKU amount code`. */
  async holds() {
    const rows = await this.shop.sql(
      "SELECT concat_ws(' ', sku, value / 100, code) AS hold FROM delivery.holds WHERE tenant_id = $1 ORDER BY sku",
    );
    return rows.map(({ hold }) => hold);
  }

  /** Ages all that has a time, and lets the audit's retention take everything. */
  passHours(hours) {
    const aged = (...columns) => columns.map((each) => `${each} = ${each} - $2 * interval '1 hour'`).join();
    const ledger = ["changed_at", "approved_at", "approved_until", "window_from", "due_at", "resend_after"];
    return this.shop.sql(
      `WITH history AS (UPDATE catalog.history SET ${aged("at")} WHERE tenant_id = $1),
         past AS (UPDATE delivery.past_prices SET ${aged("at", "next_sent_at")} WHERE tenant_id = $1),
         audit AS (DELETE FROM delivery.audit WHERE tenant_id = $1)
       UPDATE delivery.ledger SET ${aged(...ledger, "sent_at", "confirmed_at", "observed_at")} WHERE tenant_id = $1`,
      hours,
    );
  }

  /** What the marketplace answers from now on. With null, nothing is sent. */
  answer = { status: "confirmed" };

  async sync() {
    await this.publish();
    await this.check();
    if (this.answer) await this.settle(await this.claim(), this.answer);
  }

  async publish() {
    const skus = Object.keys(this.shown).map((sku) => ({ tenantId: this.shop.id, sku }));
    const stamp = { version: ++this.version, cause: "products", changedAt: Date.now() };
    const records = priceTargets(await readPriceState(database, skus), MARKETPLACES);
    await foldDesired(
      database,
      "price",
      records.map((record) => ({ ...record, ...stamp })),
      priceValue,
    );
  }

  /** What the breaker does with a price that would go by it. */
  breaker = { stage: "send" };

  async check() {
    const decisions = (await selectUncheckedPrices(database, this.key, HOUR_MS, 100)).map((row) => {
      const live = { priceMinor: this.shown[row.sku] * 100, crossedOutMinor: null, currency: this.currency };
      const read = row.needsRead ? { ...row, observed: { ...row.observed, ...live, mixed: false } } : row;
      const decision = guardPrice(read, { writes: null, hourMs: HOUR_MS });
      return decision.stage === "breaker" ? { row, ...this.breaker } : decision;
    });
    await decideRows({ database, account: this.key, log: SILENT }, "price", decisions);
  }

  async due() {
    return (await readLaneStatus(database, this.key)).anyReady ? selectDue(database, this.key, 100) : [];
  }

  async claim(due?) {
    const rows = due ?? (await this.due());
    if (rows.length === 0) return { rows };
    const lease = await claimRows(database, this.key, this.fence, rows, 60_000);
    return { leaseId: lease.id, rows: rows.filter(({ target }) => lease.targets.has(target)) };
  }

  async settle({ leaseId, rows }, verdict) {
    for (const { sku, detail } of rows) {
      this.written.push(detail.priceMinor / 100);
      if (["confirmed", "unknown"].includes(verdict.status)) this.shown[sku] = detail.priceMinor / 100;
    }
    const verdicts = new Map(rows.map(({ target }) => [target, verdict]));
    await settleLease(database, this.key, TIMING, { leaseId, verdicts });
  }
}
