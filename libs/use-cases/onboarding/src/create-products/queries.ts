import type { AccountSql } from "@shelfsync/catalog";

import { IS_UNLINKED } from "../pull/queries";

/** An offer that is to become the product `sku`. */
export interface PlannedProduct {
  readonly offerId: string;
  readonly sku: string;
  readonly title: string;
  readonly barcode: string | null;
  readonly priceTarget: string | null;
  /** The price targets of the offers that share its stock. */
  readonly furtherTargets: readonly string[];
}

export const readPlannedProducts = (db: AccountSql, limit: number): Promise<PlannedProduct[]> =>
  db.query(
    `SELECT offer_id AS "offerId", create_as AS sku, title, price_target AS "priceTarget",
       (SELECT barcode FROM unnest(barcodes) barcode WHERE catalog.is_code(barcode) ORDER BY barcode !~ '^\\d+$' LIMIT 1) AS barcode,
       ARRAY(SELECT f.price_target FROM api.offers f
             WHERE (f.tenant_id, f.account, f.seller_sku) = ($1, $2, o.seller_sku) AND f.shares_stock AND f.price_target IS NOT NULL) AS "furtherTargets"
     FROM api.offers o WHERE (tenant_id, account) = ($1, $2) AND create_as IS NOT NULL AND ${IS_UNLINKED}
     ORDER BY create_as LIMIT $3`,
    limit,
  );
