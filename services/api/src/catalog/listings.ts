import { code, minor, mode, percent, saveRows, slug, units } from "@shelfsync/catalog";
import { z } from "zod";

import { refuseUnreadyListings } from "../onboarding/listings-going-live";
import { tableRoutes } from "../routes/table-routes";

const key = z.strictObject({ account: slug, offerId: code });

/** A null mode or rule follows the account's. */
const fields = z.object({
  sku: z.string(),
  priceTarget: z.string().nullable(),
  paused: z.boolean(),
  stockMode: mode.nullable(),
  priceMode: mode.nullable(),
  contentMode: mode.nullable(),
  stockBuffer: units.nullable(),
  stockPercent: z.int32().nullable(),
  stockCap: units.nullable(),
  markupPercent: percent.nullable(),
  priceMinor: minor.nullable(),
  minPriceMinor: minor.nullable(),
  maxPriceMinor: minor.nullable(),
});

export const listing = fields.extend({ account: z.string(), offerId: z.string(), sharesStock: z.boolean() });

export const listingRoutes = tableRoutes("listings", {
  table: "catalog.listings",
  noun: "listings",
  key,
  row: listing,
  item: key.extend(fields.partial().shape),
  async save(sql, table, tenant, items) {
    const refusals = await refuseUnreadyListings(sql, tenant, items);
    await saveRows(
      sql,
      table,
      tenant,
      items.filter((item) => !refusals.has(item)),
    );
    return refusals;
  },
});
