// Stock, prices and content all go the same way: read the listing, patch it by a call or in a feed, read it back.
import {
  type AnyVerdict,
  asNotSent,
  asWriteFault,
  deferred,
  MINUTE_MS,
  rejected,
  type Send,
  type Verdict,
  verdictOfFault,
  type Verdicts,
  type Write,
  writeEach,
  type Writer,
} from "@shelfsync/ports";
import { sumBy } from "es-toolkit";

import type { Api } from "./api";
import { sendFeed } from "./feeds";
import { GRACE_MS, LIMITS } from "./limits";
import { findListing, itemPath, type Listing, mustBeReadSingly, readListings } from "./listings";
import { type Change, submit } from "./submit";
import { type Aspect, createTickets, feedTicket, graceKey, observationOf, PATCH_TICKET } from "./tickets";

const PATCHES_PER_BATCH = 4;
const FEED_FROM_ROWS = 1500;
/** Each row costs a twentieth of a read before the feed can leave, and the rows are leased meanwhile. */
const MAX_FEED_ROWS = 2000;
/** Stock and prices draw on one feed limit from two processes, so each takes half. */
const FEED_INTERVAL_MS = 2 * LIMITS.listingsFeed.perMs;

const OTHER_STORE = deferred({ code: "other-store", message: "A feed serves one store" });

interface Planned {
  readonly listing: Listing;
  readonly change: Change;
}

export function createListingWriter<W extends Write>(api: Api, aspect: Aspect<W>): Writer<W> {
  const { cache, speed } = api.connection;
  const { limits, mayGoByFeed = () => false } = aspect;
  let feedFreeAtMs = 0;

  async function plan(write: W, found: Listing | undefined): Promise<Planned | Verdict> {
    const ref = aspect.skuRefOf(write);
    // Throws for a SKU that no request can name, while that still counts as a refusal.
    itemPath(api, ref.sku);
    const listing = found ?? (await findListing(api, ref).catch(asNotSent));
    if (listing) {
      const change = await aspect.plan(write, listing);
      return "status" in change ? change : { listing, change };
    }
    return rejected("NOT_FOUND", "Amazon has no such listing");
  }

  async function byPatch(write: W, found: Listing | undefined, send: Send): Promise<AnyVerdict> {
    const planned = await plan(write, found);
    if ("status" in planned) return planned;
    const { listing, change } = planned;
    const allLimits = [...limits, ...(aspect.furtherLimits?.(change) ?? [])];
    const request = { method: "PATCH", body: change, limits: allLimits } as const;
    const code = await submit(api, listing, request, send).catch(async (error: unknown) => {
      if (asWriteFault(error).kind === "refused") await aspect.onRefusal?.(write, listing);
      throw error;
    });
    await cache.set(graceKey(aspect, write), { before: observationOf(aspect, write, listing) }, GRACE_MS);
    return { status: "pending", ticket: PATCH_TICKET, code };
  }

  async function byFeed(batch: readonly W[], listings: Map<W, Listing>, send: Send): Promise<Verdicts> {
    const verdicts = new Map<string, AnyVerdict>();
    const ready: (Planned & { target: string })[] = [];
    for (const write of batch) {
      const planned = await plan(write, listings.get(write)).catch((error: unknown) =>
        verdictOfFault(asWriteFault(error)),
      );
      if ("status" in planned) verdicts.set(write.target, planned);
      else ready.push({ ...planned, target: write.target });
    }
    const rows = largestGroup(ready, ({ listing }) => listing.store);
    const store = rows[0]?.listing.store;
    if (!store) return verdicts;
    const changes = new Map(rows.map(({ listing, change }) => [listing.sku, change]));
    const feedId = await sendFeed(api, store, changes, send);
    const pending: AnyVerdict = { status: "pending", ticket: feedTicket(feedId), code: feedId };
    for (const { target, listing } of ready)
      verdicts.set(target, listing.store === store ? pending : OTHER_STORE);
    return verdicts;
  }

  return {
    limits: api.limitsFor(limits),
    maxItems: aspect.mayGoByFeed ? 3000 : PATCHES_PER_BATCH,
    concurrency: 3,
    itemIntervalMs: 0,
    // Amazon orders writes by their submission, so only a request that is still on its way can undo a later one.
    lateApplyMs: MINUTE_MS,
    // Room for a slow feed, or for a write that is sent again after its grace period.
    overdueAfterMs: 30 * MINUTE_MS,
    tickets: createTickets(api, aspect),
    // Listings are read at 90 a second, or singly at 4.5, and read-backs share that budget.
    preparationMs: (batch) =>
      sumBy(batch, (write) => (mustBeReadSingly(aspect.skuRefOf(write).sku) ? 500 : 40)),

    pick(candidates) {
      const urgent = candidates.filter((write) => !mayGoByFeed(write));
      if (urgent.length > 0) return urgent.slice(0, PATCHES_PER_BATCH);
      if (candidates.length < FEED_FROM_ROWS || Date.now() < feedFreeAtMs)
        return candidates.slice(0, PATCHES_PER_BATCH);
      feedFreeAtMs = Date.now() + FEED_INTERVAL_MS / speed;
      return largestGroup(candidates, (write) => aspect.skuRefOf(write).store).slice(0, MAX_FEED_ROWS);
    },

    async write(batch, send) {
      const listings = await readListings(api, batch, aspect.skuRefOf).catch(asNotSent);
      return batch.length > PATCHES_PER_BATCH && batch.every(mayGoByFeed)
        ? byFeed(batch, listings, send)
        : writeEach(batch, (write) => byPatch(write, listings.get(write), send));
    },
  };
}

/** Patches go on between one feed and the next, and take all that is urgent. */
export function sendingMs(writes: number, urgentWrites: number): number {
  const patchMs = LIMITS.patch.perMs / LIMITS.patch.requests;
  let [left, patches] = [writes - urgentWrites, urgentWrites];
  while (left >= FEED_FROM_ROWS) {
    left = Math.max(0, left - MAX_FEED_ROWS);
    const between = Math.min(left, FEED_INTERVAL_MS / patchMs);
    [left, patches] = [left - between, patches + between];
  }
  return (patches + left) * patchMs;
}

function largestGroup<Item>(items: readonly Item[], keyOf: (item: Item) => unknown): Item[] {
  return [...Map.groupBy(items, keyOf).values()].sort((a, b) => b.length - a.length)[0] ?? [];
}
