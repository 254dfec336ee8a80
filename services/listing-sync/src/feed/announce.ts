import { LANE_WAKE_CHANNEL, mayWriteContent, readFeedMode, type FeedMode } from "@shelfsync/catalog";
import { permittedSend } from "@shelfsync/lanes";
import { isSoldOut, readSoldOut } from "@shelfsync/ledger";
import { VendorError, type OfferFeed, type Send } from "@shelfsync/ports";
import type { HttpSettings } from "@shelfsync/runtime";
import type { VendorLink } from "@shelfsync/transport";
import type { AccountContext, Activity } from "@shelfsync/workers";

import { feedPath } from "./address";
import { renderFeed, renderLiveFeed, withheld } from "./file";

const CHECK_INTERVAL_MS = 3_600_000;
/** Each try reads all of the account's offers. */
const WITHHELD_RETRY_MS = 5 * 60_000;
/** In case the news that a control was lifted is lost. */
const OFF_INTERVAL_MS = 30_000;

/**
 * In dry-run, finds what the feed could not carry. Once live, points the marketplace at it; until it can be
 * served the seller's own feed stays in place, and sell-outs go by calls.
 */
export function announcingFeed(
  context: AccountContext,
  link: VendorLink,
  feed: OfferFeed,
  { publicUrl }: HttpSettings,
): Activity {
  const { database, account, clock, log } = context;
  const path = feedPath(account, link.credentials);
  link.keepSecret(path);
  let last: { mode: FeedMode; againAtMs: number } | undefined;

  // The seller's own feed may be what keeps the content up to date.
  const takeOver: Send = async (request) => {
    if (!(await mayWriteContent(database, account)))
      throw withheld("The feed is announced once content is live too, and no control covers the account");
    return permittedSend(link, () => mayWriteContent(database, account))(request);
  };

  async function announce(): Promise<void> {
    if (publicUrl === undefined)
      throw new VendorError(
        "account",
        "no-public-url",
        "Set SHELFSYNC_PUBLIC_URL to where marketplaces reach listing-sync",
      );
    await renderLiveFeed(database, account, feed);
    await feed.announce(publicUrl + path, takeOver);
  }

  async function deliverSellOuts(): Promise<void> {
    const offerIds = await feed.takeOffSale(await readSoldOut(database, account), (offer) =>
      permittedSend(link, () => isSoldOut(database, account, offer)),
    );
    if (offerIds.length > 0)
      log.info({ offer_ids: offerIds }, "took offers off sale, as the feed is withheld");
  }

  async function check(mode: FeedMode): Promise<unknown> {
    if (mode === "dry-run") return renderFeed(database, account, feed, mode);
    return announce().catch(async (error: unknown) => {
      await deliverSellOuts();
      throw error;
    });
  }

  return {
    name: "announcing the feed",
    hears: (event) => (event === LANE_WAKE_CHANNEL ? 0 : Infinity),
    async step(faults) {
      const mode = await readFeedMode(database, account);
      if (mode === "off") return OFF_INTERVAL_MS;
      if (last?.mode === mode && last.againAtMs > clock.nowMs()) return last.againAtMs - clock.nowMs();
      try {
        await check(mode);
        last = { mode, againAtMs: clock.nowMs() + CHECK_INTERVAL_MS / account.speed };
        await faults.clear();
      } catch (error) {
        if (!(error instanceof VendorError)) throw error;
        await faults.record(error);
        last = { mode, againAtMs: clock.nowMs() + WITHHELD_RETRY_MS / account.speed };
      }
      return last.againAtMs - clock.nowMs();
    },
  };
}
