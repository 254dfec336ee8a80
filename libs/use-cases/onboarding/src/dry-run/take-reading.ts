import { accountOf, databaseNow, readListedOffersAfter, type ListedOffer } from "@shelfsync/catalog";
import { openAccount } from "@shelfsync/context";
import { ownExtras, stockTargetKey, withOwnExtras } from "@shelfsync/domain";
import { marketplaceNamed } from "@shelfsync/registry";

import { awaitOrders, type JobHandler } from "../jobs/runner";
import { fetchLocations } from "../map-warehouses/locations";
import { saveReadings, type Reading } from "./queries";

/** One of a dry run's two readings. After a restart it carries on from the last page that it saved. */
export const takeReading: JobHandler = async (job) => {
  const { account, link } = await openAccount(job, job);
  const marketplace = marketplaceNamed(account.marketplace);
  const [stockReader, priceReader] = [marketplace.stockReader(link), marketplace.priceReader(link)];
  const maxValue = marketplace.stockWriter(link).maxQuantity;
  // Unmapped locations too, since stock there would stay on sale out of our sight.
  const locations = await fetchLocations(job, job);

  async function readStock(offers: readonly ListedOffer[]): Promise<Reading[]> {
    const withOwnStock = offers.filter(({ sharesStock }) => !sharesStock);
    const targets = withOwnStock.flatMap((offer) =>
      locations.map(({ id }) => ({ ...offer, location: id, target: stockTargetKey(id, offer.offerId) })),
    );
    const stock = await stockReader.read(targets);
    return targets.map((each) => {
      const live = stock.get(each.target);
      // What the marketplace does not mention, nobody can buy.
      return {
        ...each,
        kind: "stock",
        maxValue,
        wrongSetting: live?.wrongSetting,
        value: live ? live.quantity : 0,
      };
    });
  }

  async function readPrices(offers: readonly ListedOffer[]): Promise<Reading[]> {
    const byTarget = new Map(
      offers.flatMap((each) => (each.priceTarget === null ? [] : [[each.priceTarget, each]])),
    );
    const prices = await priceReader.read([...byTarget.keys()]);
    const displaced = await link.priceMemory.recall([...prices.keys()]);
    return [...byTarget].map(([target, offer]) => {
      const live = prices.get(target);
      const price = live && withOwnExtras(live, ownExtras(live, displaced.get(target)));
      return { ...offer, kind: "price", target, value: live?.priceMinor, currency: live?.currency, price };
    });
  }

  for (let { position, progress } = job; ;) {
    const page = await readListedOffersAfter(job.db, position);
    const last = page.at(-1);
    if (!last) break;
    const readings = [...(await readStock(page)), ...(await readPrices(page))];
    position = last.offerId;
    await job.commit({ position, progress: (progress += page.length) }, (tx) => saveReadings(tx, readings));
  }

  if (job.step === "first-reading") {
    const { settleTimeSeconds } = await accountOf(job.db);
    await job.commit({ step: "second-reading", position: "", progress: 0 });
    return (settleTimeSeconds * 1000) / account.speed;
  }
  // A fall counts as another writer's only once any order behind it would have come in.
  if (marketplace.orderFeed) await awaitOrders(job, await databaseNow(job.database));
  return "done";
};
