// A run finds the cards and the stock that have changed, and marks their items as due. Then it counts the most
// urgent of those. What is left waits in api.moysklad_items for the next run.

import { WHOLE_PRODUCTS, type Context } from "@shelfsync/context";
import { count } from "@shelfsync/import";
import { z } from "zod";

import type { Outcome, Run, SourceKind } from "../kind";
import { readCardPage, readStock } from "./calls";
import { advanceListing, listing, settleDoubts } from "./cards";
import { openClient, type Client } from "./client";
import { company, readCompany } from "./company";
import { countDueItems, findChanges, reportTroubles } from "./counts";
import { hasWorkLeft, markAwaited } from "./queries";
import { moyskladSettings, type MoyskladSettings } from "./settings";
import { subscribe } from "./webhook";

const HOUR_MS = 3_600_000;
const FULL_READ_EVERY_MS = 24 * HOUR_MS;
/** MoySklad tells of 24 hours' changes, by its own clock. */
const LONGEST_WINDOW_MS = 23 * HOUR_MS;
/** For clocks that differ, and for documents that were being saved as the last window ended. */
const OVERLAP_MS = 300_000;
const NO_ITEM = "00000000-0000-0000-0000-000000000000";

const progress = z.object({
  company,
  /** When the last full read began. */
  fullAtMs: z.number(),
  /** Changes of stock, and of cards, are known up to these times. There is none for cards until all have been read once. */
  stockAtMs: z.number(),
  cardsAtMs: z.number().nullable(),
  listing: listing.nullable(),
  owesReport: z.boolean(),
});
type Progress = z.infer<typeof progress>;

export const moysklad: SourceKind<typeof moyskladSettings> = {
  settings: moyskladSettings,
  secretFields: ["token"],
  changes: WHOLE_PRODUCTS,
  async check(context, key, settings) {
    const client = openClient(context, key, settings);
    await readCompany(context, client, { ...key, settings });
    await readCardPage(client, 0, null, 1);
    await readStock(client, settings, { ids: [NO_ITEM] });
  },
  run: catchUp,
};

/** Starts a full read if one is due. */
async function resume(context: Context, client: Client, run: Run<MoyskladSettings>): Promise<Progress> {
  const nowMs = run.startedAt.getTime();
  const last = progress.safeParse(run.state).data;
  if (
    last &&
    nowMs - last.fullAtMs < FULL_READ_EVERY_MS &&
    nowMs - last.stockAtMs < LONGEST_WINDOW_MS - OVERLAP_MS
  )
    return last;
  const read = await readCompany(context, client, run, last?.company);
  return {
    company: { ...read, notes: [...read.notes, ...(await subscribe(context, client, run))] },
    fullAtMs: nowMs,
    stockAtMs: last?.stockAtMs ?? nowMs,
    cardsAtMs: last?.cardsAtMs ?? null,
    listing: { startedAtMs: nowMs, sinceMs: null, offset: 0 },
    owesReport: true,
  };
}

async function catchUp(context: Context, run: Run<MoyskladSettings>): Promise<Outcome> {
  const nowMs = run.startedAt.getTime();
  const client = openClient(context, run, run.settings);
  const state = await resume(context, client, run);
  const visit = { context, run, client, company: state.company };

  const begun = state.listing ?? {
    startedAtMs: nowMs,
    sinceMs: (state.cardsAtMs ?? 0) - OVERLAP_MS,
    offset: 0,
  };
  const { left, hasChanges } = await advanceListing(visit, begun);
  state.listing = left;
  if (!left) state.cardsAtMs = begun.startedAtMs;
  // Until all cards are known, any SKU may turn out to be shared.
  else if (state.cardsAtMs === null)
    return { summary: `Has read ${count(left.offset, "card")} so far.`, state, againInMs: 0 };
  if ((await settleDoubts(visit)) || hasChanges) state.owesReport = true;

  await findChanges(visit, Math.max(state.stockAtMs - OVERLAP_MS, nowMs - LONGEST_WINDOW_MS));
  state.stockAtMs = nowMs;
  await markAwaited(context.database, run, Object.values(state.company.warehouses), run.startedAt);
  const { read, changed } = await countDueItems(visit);

  const isBehind = left !== null || (await hasWorkLeft(context.database, run));
  if (state.owesReport && !isBehind) {
    await reportTroubles(visit);
    state.owesReport = false;
  }
  const done =
    read === 0 ? "Nothing has changed." : `Read ${count(read, "product")}, ${changed} new or changed.`;
  return {
    summary: [done, ...(isBehind ? ["More are to come."] : []), ...state.company.notes].join(" "),
    state,
    freshAt: run.startedAt,
    ...(isBehind && { againInMs: 0 }),
  };
}
