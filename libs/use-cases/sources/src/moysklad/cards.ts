// Keeps api.moysklad_items in step with MoySklad's cards.

import type { Context } from "@shelfsync/context";
import { chunk, difference } from "es-toolkit";
import { z } from "zod";

import type { Run } from "../kind";
import { IDS_PER_CALL, readCardPage, readCards } from "./calls";
import type { Client } from "./client";
import type { Company } from "./company";
import { doubtUnseen, readDoubtedIds, saveGone, saveItems } from "./queries";
import { itemOf } from "./rules";
import type { MoyskladSettings } from "./settings";

/** A run takes a part of a long list, so that changes of stock need not wait for all of it. */
const CALLS_PER_RUN = 10;

export interface Visit {
  readonly context: Context;
  readonly run: Run<MoyskladSettings>;
  readonly client: Client;
  readonly company: Company;
}

/** A read of the cards, which may span runs. */
export const listing = z.object({
  startedAtMs: z.number(),
  /** Null for a full read. */
  sinceMs: z.number().nullable(),
  offset: z.int(),
});
type Listing = z.infer<typeof listing>;

/** Gives what is left of it. */
export async function advanceListing(
  { context: { database }, run, client, company }: Visit,
  from: Listing,
): Promise<{ left: Listing | null; hasChanges: boolean }> {
  const isFull = from.sinceMs === null;
  let { offset } = from;
  let hasChanges = isFull;
  for (let calls = 0; calls < CALLS_PER_RUN; calls++) {
    const { meta, rows } = await readCardPage(client, offset, from.sinceMs);
    const items = rows.map((card) => itemOf(card, run.settings, company.pricing));
    if (
      items.length > 0 &&
      (await database.transaction((sql) => saveItems(sql, run, items, run.startedAt, isFull)))
    )
      hasChanges = true;
    offset += rows.length;
    if (rows.length === 0 || offset >= meta.size) {
      if (isFull) await doubtUnseen(database, run, new Date(from.startedAtMs));
      return { left: null, hasChanges };
    }
  }
  return { left: { ...from, offset }, hasChanges };
}

/** Gives whether there were any. */
export async function settleDoubts({ context: { database }, run, client, company }: Visit): Promise<boolean> {
  const doubted = await readDoubtedIds(database, run, CALLS_PER_RUN * IDS_PER_CALL);
  for (const ids of chunk(doubted, IDS_PER_CALL)) {
    const items = (await readCards(client, ids)).map((card) => itemOf(card, run.settings, company.pricing));
    await database.transaction(async (sql) => {
      await saveItems(sql, run, items, run.startedAt, false);
      await saveGone(
        sql,
        run,
        difference(
          ids,
          items.map(({ id }) => id),
        ),
        run.startedAt,
      );
    });
  }
  return doubted.length > 0;
}
