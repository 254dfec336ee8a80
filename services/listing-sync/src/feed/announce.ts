import { mayWriteContent, readFeedMode } from "@shelfsync/catalog";
import { permittedSend } from "@shelfsync/lanes";
import { isSoldOut, readSoldOut } from "@shelfsync/ledger";
import { VendorError, type OfferFeed, type Send } from "@shelfsync/ports";
import { repeat, type HttpSettings } from "@shelfsync/runtime";
import type { VendorLink } from "@shelfsync/transport";
import { AccountFaults, type AccountContext } from "@shelfsync/workers";

import { feedPath } from "./address";
import { renderFeed, renderLiveFeed, withheld } from "./file";

const CHECK_INTERVAL_MS = 3_600_000;
/** Each try reads all of the account's offers. */
const WITHHELD_RETRY_MS = 5 * 60_000;
const NOT_LIVE_INTERVAL_MS = 2000;

/**
 * In dry-run, finds what the feed could not carry. Once live, points the marketplace at it; until it can be
 * served the seller's own feed stays in place, and sell-outs go by calls.
 */
export function keepFeedAnnounced(
  context: AccountContext,
  link: VendorLink,
  feed: OfferFeed,
  { publicUrl }: HttpSettings,
): Promise<void> {
  const { database, account, log, signal } = context;
  const faults = new AccountFaults(database, log, account, "announcing the feed");
  const path = feedPath(account, link.credentials);
  link.keepSecret(path);
  let dryRunAtMs = 0;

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

  /** Gives the milliseconds until it is due again. */
  async function check(calls: () => Promise<unknown>): Promise<number> {
    const backoffMs = await faults.watch(calls);
    return Math.max(backoffMs, (backoffMs > 0 ? WITHHELD_RETRY_MS : CHECK_INTERVAL_MS) / account.speed);
  }

  return repeat({ name: "checking the feed", log, signal }, async () => {
    const mode = await readFeedMode(database, account);
    if (mode === "live") {
      dryRunAtMs = 0;
      return check(() =>
        announce().catch(async (error: unknown) => {
          await deliverSellOuts();
          throw error;
        }),
      );
    }
    if (mode === "dry-run" && performance.now() >= dryRunAtMs)
      dryRunAtMs = performance.now() + (await check(() => renderFeed(database, account, feed, mode)));
    return NOT_LIVE_INTERVAL_MS;
  });
}
