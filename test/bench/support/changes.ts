// Writers of stock changes, by plain SQL.
import { setTimeout as delay } from "node:timers/promises";

import { each } from "@shelfsync/catalog";

import { exponential, seeded } from "./random.ts";
import { skuOf } from "./sellers.ts";

export const listingsOf = ({ id, listings }) =>
  Array.from({ length: listings }, (_, index) => ({ seller: id, sku: skuOf(index) }));

/** Every listing of these sellers once, so that no change hides behind a later one to the same SKU. */
export const shuffledListings = (sellers) => shuffled(sellers.flatMap(listingsOf));

export function shuffled(all, random = seeded(1)) {
  for (let last = all.length - 1; last > 0; last--) {
    const other = Math.floor(random() * (last + 1));
    [all[last], all[other]] = [all[other], all[last]];
  }
  return all;
}

/** One transaction. Gives the database's time just before the commit. */
export async function setStock(database, listings, onHand) {
  const [{ at }] = await database.rows(
    `WITH changed AS (
       UPDATE catalog.stock_levels s SET on_hand = $3 FROM ${each("$1::text[]", "$2::text[]")} AS n(seller, sku)
       WHERE (s.tenant_id, s.sku, s.warehouse) = (n.seller, n.sku, 'main') RETURNING 1)
     SELECT count(*), clock_timestamp() AS at FROM changed`,
    [listings.map(({ seller }) => seller), listings.map(({ sku }) => sku), onHand],
  );
  return at.getTime();
}

/** As fast as one connection can. */
export async function writeFlatOut(database, listings, onHand, rowsPerCommit = 500) {
  for (let first = 0; first < listings.length; first += rowsPerCommit)
    await setStock(database, listings.slice(first, first + rowsPerCommit), onHand);
}

/**
 * Commits at random moments, whether or not earlier commits have finished, until `until` settles.
 * A change's `atMs` is just before its statement is sent, and its `committedAtMs` just before it commits.
 */
export async function writeAtRate(database, { listings, perSecond, onHandOf, until }) {
  const random = seeded(2);
  const [changes, commits] = [[], []];
  let isOver = false;
  const over = until.finally(() => (isOver = true));
  over.catch(() => undefined);
  for (let dueMs = Date.now(); !isOver; dueMs += exponential(random, 1000 / perSecond)) {
    if (dueMs > Date.now()) await delay(dueMs - Date.now());
    if (listings.length === 0) throw new Error("Every listing has been changed once already.");
    const change = { ...listings.pop(), onHand: onHandOf(random), atMs: Date.now() };
    changes.push(change);
    commits.push(setStock(database, [change], change.onHand).then((atMs) => (change.committedAtMs = atMs)));
  }
  await Promise.all([over, ...commits]);
  return changes;
}
