import { InputError } from "@shelfsync/runtime";
import { z } from "zod";

import { requestPublications } from "../content/publications";
import type { Sql } from "../database";
import { code, slug } from "../fields";
import { readAccount } from "../rows/account";
import { photoUrls, productAttributes } from "./products";

const text = z.string().nullable();
const key = z.strictObject({
  sku: code,
  account: slug,
  offerId: z.string().max(200).describe("Empty for all of the SKU's listings on the account"),
});
const override = z.object({
  title: text,
  description: text,
  language: text,
  photos: photoUrls.nullable(),
  category: text,
  attributes: productAttributes,
  terms: z.record(z.string(), z.string()),
});

export const contentOverrideTable = {
  table: "catalog.content_overrides",
  noun: "one marketplace's words for products",
  key,
  row: override.extend(key.shape),
  item: key.extend(override.partial().shape),
};

export const publicationList = {
  from: "catalog.publications",
  schema: z.object({ account: z.string(), sku: z.string(), offerId: text, code: text, message: text }),
  order: ["account", "sku"],
};

export const offerRequest = z.strictObject({ account: slug, skus: z.array(code).min(1).max(1000) });

/** Asks listing-sync to create offers. `canPublish` says whether it can on a marketplace. */
export async function requestOffers(
  sql: Sql,
  tenant: string,
  { account, skus }: z.infer<typeof offerRequest>,
  canPublish: (marketplace: string) => boolean,
): Promise<{ alreadyListed: string[] }> {
  const { marketplace } = await readAccount(sql, { tenant, account });
  if (!canPublish(marketplace))
    throw new InputError(
      `Shelfsync creates no offers on ${marketplace}. Create them in its portal, then link them.`,
    );
  return { alreadyListed: await requestPublications(sql, { tenantId: tenant, account }, skus) };
}
