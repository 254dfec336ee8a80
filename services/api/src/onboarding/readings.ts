// A dry run reads what the marketplace shows for every listing, twice. The first reading gives the report.
// The second, a settle time later, also shows what something else has written in between.

import { databaseNow, readAccount, type AccountKey, type Sql } from "@shelfsync/catalog";
import { openAccount } from "@shelfsync/context";
import { ownExtras, stockTargetKey, withOwnExtras, type ObservedPrice } from "@shelfsync/domain";
import { awaitOrders, type Work } from "@shelfsync/onboarding";
import { marketplaceNamed } from "@shelfsync/registry";

import { fetchLocations } from "./locations";

const PAGE = 1000;

interface Listed {
  readonly offerId: string;
  readonly priceTarget: string | null;
  readonly sharesStock: boolean;
  readonly orderSequence: number;
}

interface Reading extends Pick<Listed, "offerId" | "orderSequence"> {
  readonly kind: "stock" | "price";
  readonly target: string;
  readonly value: number | undefined;
  readonly location?: string;
  readonly maxValue?: number;
  readonly wrongSetting?: string;
  readonly currency?: string;
  readonly price?: ObservedPrice;
}

export const takeReading: Work = async (job) => {
  const { account, link } = await openAccount(job, job);
  const marketplace = marketplaceNamed(account.marketplace);
  const [stockReader, priceReader] = [marketplace.stockReader(link), marketplace.priceReader(link)];
  const maxValue = marketplace.stockWriter(link).maxQuantity;
  // Unmapped ones too: stock there would stay on sale out of our sight.
  const locations = await fetchLocations(job, job);
  let { position, progress } = job;

  for (;;) {
    const page = await readListed(job.database, job, position);
    const last = page.at(-1);
    if (!last) break;
    const targets = page.flatMap((listed) =>
      listed.sharesStock
        ? []
        : locations.map(({ id }) => ({
            ...listed,
            location: id,
            target: stockTargetKey(id, listed.offerId),
          })),
    );
    const priced = new Map(
      page.flatMap((listed) => (listed.priceTarget === null ? [] : [[listed.priceTarget, listed] as const])),
    );
    const stock = await stockReader.read(targets);
    const prices = await priceReader.read([...priced.keys()]);
    const displaced = await link.priceMemory.recall([...prices.keys()]);
    const readings = [
      // What the marketplace does not mention, nobody can buy.
      ...targets.map((each): Reading => ({
        ...each,
        kind: "stock",
        maxValue,
        wrongSetting: stock.get(each.target)?.wrongSetting,
        value: stock.has(each.target) ? (stock.get(each.target)?.quantity ?? undefined) : 0,
      })),
      ...[...priced].map(([target, listed]): Reading => {
        const live = prices.get(target);
        const price = live && withOwnExtras(live, ownExtras(live, displaced.get(target)));
        return { ...listed, kind: "price", target, value: live?.priceMinor, currency: live?.currency, price };
      }),
    ];
    position = last.offerId;
    await job.commit({ position, progress: (progress += page.length) }, (sql) =>
      saveReadings(sql, job, readings),
    );
  }

  if (job.step === "first-reading") {
    const { settleTimeSeconds } = await readAccount(job.database, {
      tenant: job.tenantId,
      account: job.account,
    });
    const restMs = (settleTimeSeconds * 1000) / account.speed;
    await job.commit({ step: "second-reading", position: "", progress: 0 });
    return restMs;
  }
  // A fall is unexplained only once the orders behind it would have come in.
  if (marketplace.orderFeed) await awaitOrders(job, await databaseNow(job.database));
  return "done";
};

function readListed(sql: Sql, { tenantId, account }: AccountKey, after: string): Promise<Listed[]> {
  return sql.rows(
    `SELECT offer_id AS "offerId", price_target AS "priceTarget", shares_stock AS "sharesStock",
       (SELECT order_sequence FROM catalog.known_offers o WHERE (o.tenant_id, o.account, o.offer_id) = ($1, $2, l.offer_id)) AS "orderSequence"
     FROM catalog.listings l WHERE (tenant_id, account) = ($1, $2) AND offer_id > $3 ORDER BY offer_id LIMIT ${PAGE}`,
    [tenantId, account, after],
  );
}

async function saveReadings(
  sql: Sql,
  { tenantId, account }: AccountKey,
  readings: readonly Reading[],
): Promise<void> {
  await sql.rows(
    `INSERT INTO api.readings (tenant_id, account, kind, target, offer_id, location, max_value, order_sequence, value, currency, price, wrong_setting, first_value)
     SELECT $1, $2, n.*, n.value FROM jsonb_to_recordset($3)
       AS n(kind text, target text, "offerId" text, location text, "maxValue" bigint, "orderSequence" bigint, value bigint, currency text, price jsonb, "wrongSetting" text)
     ON CONFLICT (tenant_id, account, kind, target) DO UPDATE SET value = excluded.value, currency = excluded.currency, price = excluded.price,
       wrong_setting = excluded.wrong_setting`,
    [tenantId, account, JSON.stringify(readings)],
  );
}
