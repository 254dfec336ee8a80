// Writers of stock changes, by plain SQL.
import { setTimeout as delay } from "node:timers/promises";

import { each } from "@shelfsync/catalog";

import { exponential, seeded } from "./random.ts";
import { skuOf } from "./sellers.ts";

/** Every listing of these sellers once, in a seeded order, so that no change hides behind a later one to the same SKU. */
export function shuffledListings(sellers) {
  const random = seeded(1);
  const all = sellers.flatMap(({ id, listings }) =>
    Array.from({ length: listings }, (_, index) => ({ seller: id, sku: skuOf(index) })),
  );
  for (let last = all.length - 1; last > 0; last--) {
    const other = Math.floor(random() * (last + 1));
    [all[last], all[other]] = [all[other], all[last]];
  }
  return all;
}

/** One transaction. */
export function setStock(database, listings, onHand) {
  return database.rows(
    `UPDATE catalog.stock_levels s SET on_hand = $3 FROM ${each("$1::text[]", "$2::text[]")} AS n(seller, sku)
     WHERE (s.tenant_id, s.sku, s.warehouse) = (n.seller, n.sku, 'main')`,
    [listings.map(({ seller }) => seller), listings.map(({ sku }) => sku), onHand],
  );
}

/** As fast as one connection can. */
export async function writeFlatOut(database, listings, onHand, rowsPerCommit = 500) {
  for (let first = 0; first < listings.length; first += rowsPerCommit)
    await setStock(database, listings.slice(first, first + rowsPerCommit), onHand);
}

/**
 * Commits at random moments, whether or not earlier commits have finished, until `until` settles.
 * Each change is stamped just before its statement is sent.
 */
export async function writeAtRate(database, { listings, perSecond, onHandOf, until, rowsPerCommit = 1 }) {
  const random = seeded(2);
  const [changes, commits] = [[], []];
  let isOver = false;
  const over = until.finally(() => (isOver = true));
  over.catch(() => undefined);
  for (let dueMs = Date.now(); !isOver; dueMs += exponential(random, (1000 * rowsPerCommit) / perSecond)) {
    if (dueMs > Date.now()) await delay(dueMs - Date.now());
    if (listings.length < rowsPerCommit) throw new Error("Every listing has been changed once already.");
    const [chosen, onHand, atMs] = [listings.splice(-rowsPerCommit), onHandOf(random), Date.now()];
    changes.push(...chosen.map((listing) => ({ ...listing, onHand, atMs })));
    commits.push(setStock(database, chosen, onHand));
  }
  await Promise.all([over, ...commits]);
  return changes;
}
