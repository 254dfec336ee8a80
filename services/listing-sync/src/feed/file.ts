import { readFeedMode, type AccountKey, type FeedMode, type Sql } from "@shelfsync/catalog";
import { readFeedOffers, saveFeedGaps } from "@shelfsync/ledger";
import { VendorError, type FeedFile, type OfferFeed } from "@shelfsync/ports";

export const withheld = (why: string): VendorError => new VendorError("not-sent", "feed-withheld", why);

/** Renders the file, and keeps `delivery.feed_gaps` in step with it. */
export async function renderFeed(
  sql: Sql,
  account: AccountKey,
  feed: OfferFeed,
  mode: FeedMode,
): Promise<FeedFile> {
  const file = await feed.render(await readFeedOffers(sql, account));
  // A gap with no offer concerns them all. It is for a person to weigh before going live, and has no cure after.
  const gaps = file.gaps.filter(({ offerId }) => offerId !== "" || mode !== "live");
  await saveFeedGaps(sql, account, gaps);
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
