// ACCEPTED only means queued, and no call looks a submission up. So a write is judged by how its listing looks.
import {
  type AnyVerdict,
  clip,
  CONFIRMED,
  deferred,
  HOUR_MS,
  type Limit,
  readCache,
  rejected,
  SECOND_MS,
  type Tickets,
  unknownOutcome,
  type Verdict,
  type Write,
} from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "./api";
import { feedGraceKey, feedOutcome, problemSchema } from "./feeds";
import { type Listing, readListings } from "./listings";
import type { SkuRef } from "./stores";
import type { Change } from "./submit";

/** A listing, as far as it bears on one write. */
const observationSchema = z.object({
  /** Whether `attributes`, Amazon's copy of what was last sent, holds the write's value. */
  recorded: z.boolean(),
  /** What buyers get, beside the write's value. Only a quantity can be `lower`. */
  live: z.enum(["right", "lower", "wrong"]),
  quantity: z.number().optional(),
  updatedAt: z.string().optional(),
  /** Amazon's errors on the attributes written. */
  errors: z.array(problemSchema),
});
type Observation = z.infer<typeof observationSchema>;

/** Kept for the grace period after a write. A feed leaves no `before`: it is judged once it has been processed. */
const graceSchema = z.object({ before: observationSchema.optional() });
type Grace = z.infer<typeof graceSchema>;

/** Undefined while it is too early to say. `now` is undefined if Amazon said nothing of the listing. */
function judge(now: Observation | undefined, grace: Grace | undefined): Verdict | undefined {
  const before = grace?.before;
  if (now?.recorded) {
    // A value that was there before proves nothing about this write, unless the listing has been touched since.
    const arrived = !before?.recorded || before.updatedAt !== now.updatedAt;
    if (now.live === "right" && (arrived || before.live !== "right")) return CONFIRMED;
    // A live quantity that has not moved at all may be stuck. One that has moved, and is short, has met a sale.
    if (now.live === "lower" && before && arrived && before.quantity !== now.quantity)
      return { status: "confirmed", code: "sold-since" };
  }
  const error = now?.errors.find(({ code }) => !grace || before?.errors.every((old) => old.code !== code));
  if (error) return rejected(clip(error.code), clip(error.message));
  if (grace) return undefined;
  return now?.recorded
    ? unknownOutcome("live-differs", "Amazon recorded the value but shows buyers another")
    : unknownOutcome("not-applied", "Amazon accepted the value but does not show it");
}

/** What one kind of value (stock, price or content) needs to be written and read back. */
export interface Aspect<W extends Write> {
  readonly name: string;
  readonly limits: readonly Limit[];
  /** What a patch counts against besides, for what it holds. */
  readonly furtherLimits?: (change: Change) => readonly Limit[];
  /** Absent where no write goes by feed. */
  readonly mayGoByFeed?: (write: W) => boolean;
  readonly skuRefOf: (write: W) => SkuRef;
  /** The patches for this listing, or why there can be none. */
  plan(write: W, listing: Listing): Change | Verdict | Promise<Change | Verdict>;
  observe(write: W, listing: Listing): Omit<Observation, "updatedAt">;
  onRefusal?(write: W, listing: Listing): Promise<void>;
}

export function observationOf<W extends Write>(aspect: Aspect<W>, write: W, listing: Listing): Observation {
  return { ...aspect.observe(write, listing), updatedAt: listing.summaries[0]?.lastUpdatedDate };
}

/** One ticket for all calls, so that they are read back twenty at a time. */
export const PATCH_TICKET = "read-back";
const FEED_PREFIX = "feed:";

export const feedTicket = (feedId: string): string => FEED_PREFIX + feedId;

/** The cache is the clock: a write is in its grace period for as long as this key lasts, in any process. */
export const graceKey = ({ name }: { name: string }, write: Write): string => `grace/${name}/${write.target}`;

export function createTickets<W extends Write>(api: Api, aspect: Aspect<W>): Tickets<W> {
  return {
    intervalMs: 30 * SECOND_MS,
    // For a feed that stays in the queue. Anything else has its verdict when the grace period ends.
    deadlineMs: HOUR_MS,
    blocks: "target",
    async settle(ticket, writes) {
      const verdicts = new Map<string, AnyVerdict>();
      const feedId = ticket.startsWith(FEED_PREFIX) ? ticket.slice(FEED_PREFIX.length) : undefined;
      if (feedId !== undefined) {
        const outcome = await feedOutcome(api, feedId);
        if (!outcome) return verdicts;
        const { failure } = outcome;
        const refusals = new Map(outcome.refusals.map((refusal) => [refusal.sku, refusal]));
        for (const write of writes) {
          const refusal = refusals.get(aspect.skuRefOf(write).sku);
          if (refusal) verdicts.set(write.target, rejected(clip(refusal.code), clip(refusal.message)));
          else if (failure)
            verdicts.set(write.target, deferred({ ...failure, message: clip(failure.message) }));
        }
      }

      const open = writes.filter((write) => !verdicts.has(write.target));
      const feedGrace =
        feedId === undefined ? undefined : await readCache(api.connection, feedGraceKey(feedId), graceSchema);
      const listings = await readListings(api, open, aspect.skuRefOf);
      for (const write of open) {
        const listing = listings.get(write);
        const now = listing && observationOf(aspect, write, listing);
        const grace =
          feedId === undefined
            ? await readCache(api.connection, graceKey(aspect, write), graceSchema)
            : feedGrace;
        const verdict = judge(now, grace);
        if (verdict) verdicts.set(write.target, verdict);
        if (listing && verdict?.status === "rejected") await aspect.onRefusal?.(write, listing);
      }
      return verdicts;
    },
  };
}
