import { code, listing, listingFields, saveRows, slug } from "@shelfsync/catalog";
import { z } from "zod";

import { refuseUnreadyListings } from "../onboarding/listings-going-live";
import { tableRoutes } from "../routes/table-routes";

const key = z.strictObject({ account: slug, offerId: code });

export const listingRoutes = tableRoutes("listings", {
  table: "catalog.listings",
  noun: "listings",
  key,
  row: listing,
  item: key.extend(listingFields.partial().shape),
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
