import {
  code,
  pageOf,
  pageQuery,
  readAccount,
  readPage,
  requestPublications,
  slug,
} from "@shelfsync/catalog";
import { marketplaceNamed } from "@shelfsync/registry";
import { InputError } from "@shelfsync/runtime";
import { z } from "zod";

import { route } from "../http/route";
import { attributes, photos } from "./products";
import { tableRoutes } from "../routes/table-routes";

const text = z.string().nullable();
const overrideKey = z.strictObject({
  sku: code,
  account: slug,
  offerId: z.string().max(200).describe("Empty for all of the SKU's listings on the account"),
});
const override = z.object({
  title: text,
  description: text,
  language: text,
  photos: photos.nullable(),
  category: text,
  attributes,
  terms: z.record(z.string(), z.string()),
});
const publication = z.object({
  account: z.string(),
  sku: z.string(),
  offerId: text,
  code: text,
  message: text,
});
const difference = z.object({
  account: z.string(),
  sku: z.string(),
  offerId: z.string(),
  field: z.string(),
  shown: z.string(),
  wanted: z.string(),
});
const ofAccount = pageQuery.extend({ account: slug.optional() });

export const contentRoutes = [
  ...tableRoutes("content-overrides", {
    table: "catalog.content_overrides",
    noun: "one marketplace's words for products",
    key: overrideKey,
    row: override.extend(overrideKey.shape),
    item: overrideKey.extend(override.partial().shape),
  }),
  route("GET /tenants/:tenant/content-differences", {
    summary: "List the fields in which listings, as last read, differ from the catalog",
    query: ofAccount,
    reply: pageOf(difference),
    handle: ({ database, params, query }) =>
      readPage(
        database,
        {
          from: "delivery.content_differences",
          schema: difference,
          match: { ...params, account: query.account },
          order: ["account", "offerId", "field"],
        },
        query,
      ),
  }),
  route("GET /tenants/:tenant/publications", {
    summary: "List the offers asked for, and what each waits for",
    query: ofAccount,
    reply: pageOf(publication),
    handle: ({ database, params, query }) =>
      readPage(
        database,
        {
          from: "catalog.publications",
          schema: publication,
          match: { ...params, account: query.account },
          order: ["account", "sku"],
        },
        query,
      ),
  }),
  route("POST /tenants/:tenant/publications", {
    summary: "Ask for offers to be created on a marketplace",
    body: z.strictObject({ account: slug, skus: z.array(code).min(1).max(1000) }),
    reply: z.object({ alreadyListed: z.array(z.string()) }),
    async handle({ database, params: { tenant }, body: { account, skus } }) {
      const { marketplace } = await readAccount(database, { tenant, account });
      if (!marketplaceNamed(marketplace).publisher)
        throw new InputError(
          `Shelfsync creates no offers on ${marketplace}. Create them in its portal, then link them.`,
        );
      return { alreadyListed: await requestPublications(database, { tenantId: tenant, account }, skus) };
    },
  }),
];
