import { storableText, type AccountKey, type Sql } from "@shelfsync/catalog";
import { VendorError, type FeedFile, type FeedGap, type OfferFeed } from "@shelfsync/ports";

import { readFeedMode, readFeedOffers, type FeedMode } from "./offers";

export const withheld = (why: string): VendorError => new VendorError("not-sent", "feed-withheld", why);

/** Renders the file, and keeps `delivery.feed_gaps` in step with it. */
export async function renderFeed(
  sql: Sql,
  account: AccountKey,
  feed: OfferFeed,
  mode: FeedMode,
): Promise<FeedFile> {
  const file = await feed.render(await readFeedOffers(sql, account));
  // What holds for every offer is for a person to weigh before going live, and has no cure after.
  await saveGaps(
    sql,
    account,
    file.gaps.filter(({ offerId }) => offerId !== "" || mode !== "live"),
  );
  return file;
}

/** Throws a VendorError that says why, where the file may not be served. */
export async function renderLiveFeed(sql: Sql, account: AccountKey, feed: OfferFeed): Promise<string> {
  const requireLive = async (): Promise<void> => {
    if ((await readFeedMode(sql, account)) !== "live")
      throw withheld("The account is switched off, or not live");
  };
  await requireLive();
  const { text, gaps } = await renderFeed(sql, account, feed, "live");
  if (text === null) {
    const [first, ...others] = gaps.filter(({ withholds }) => withholds);
    const more = others.length > 0 ? `. The inbox has ${others.length} more` : "";
    throw withheld(`${first?.offerId}: ${first?.message}${more}`);
  }
  // Reading a large account takes longer than the kill switch may (G11).
  await requireLive();
  return text;
}

async function saveGaps(
  sql: Sql,
  { tenantId, account }: AccountKey,
  gaps: readonly FeedGap[],
): Promise<void> {
  const rows = gaps.map(({ offerId, code, message, withholds }) => ({
    offer_id: storableText(offerId),
    code: storableText(code),
    message: storableText(message),
    withholds,
  }));
  await sql.rows(
    `WITH found AS (SELECT * FROM json_to_recordset($3) AS n(offer_id text, code text, message text, withholds boolean)),
     cured AS (
       DELETE FROM delivery.feed_gaps WHERE (tenant_id, account) = ($1, $2) AND offer_id NOT IN (SELECT offer_id FROM found))
     INSERT INTO delivery.feed_gaps (tenant_id, account, offer_id, code, message, withholds)
     SELECT $1, $2, * FROM found ORDER BY offer_id
     ON CONFLICT (tenant_id, account, offer_id) DO UPDATE
       SET code = excluded.code, message = excluded.message, withholds = excluded.withholds, last_seen_at = now()`,
    [tenantId, account, JSON.stringify(rows)],
  );
}
