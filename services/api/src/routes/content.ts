import { contentOverrideTable, offerRequest, publicationList, requestOffers, slug } from "@shelfsync/catalog";
import { contentDifferenceList } from "@shelfsync/ledger";
import { marketplaceNamed } from "@shelfsync/registry";
import { z } from "zod";

import { route } from "../http/route";
import { paged } from "./paged";
import { tableRoutes } from "./table-routes";

export const contentRoutes = [
  ...tableRoutes("content-overrides", contentOverrideTable, { set: "content", remove: "content" }),
  route("GET /tenants/:tenant/content-differences", {
    summary: "List the fields in which listings, as last read, differ from the catalog",
    needs: "any-key",
    ...paged(contentDifferenceList, { account: slug.optional() }),
  }),
  route("GET /tenants/:tenant/publications", {
    summary: "List the offers asked for, and what each waits for",
    needs: "any-key",
    ...paged(publicationList, { account: slug.optional() }),
  }),
  route("POST /tenants/:tenant/publications", {
    summary: "Ask for offers to be created on a marketplace",
    needs: "content",
    body: offerRequest,
    reply: z.object({ alreadyListed: z.array(z.string()) }),
    handle: ({ database, params, body }) =>
      requestOffers(database, params.tenant, body, (name) => "publisher" in marketplaceNamed(name)),
  }),
];
