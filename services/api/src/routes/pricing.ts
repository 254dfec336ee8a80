import { readMassChanges, releaseBreaker } from "@shelfsync/breaker";
import { bulkReply, deletePromotion, exchangeRates, instant, promotionList, slug } from "@shelfsync/catalog";
import { fieldsGiven, requirePermissions } from "@shelfsync/context";
import { holdList } from "@shelfsync/ledger";
import * as pricing from "@shelfsync/pricing";
import { z } from "zod";

import { bulkOf } from "../http/bulk-body";
import { tenantFilter } from "../http/guard";
import { byContent } from "../http/needs";
import { route } from "../http/route";
import { tableRoutes } from "./table-routes";

const scope = z.strictObject({ account: slug, kind: z.enum(["stock", "price"]) }).partial();
const released = z.object({ account: z.string(), kind: z.string(), targets: z.int() });
const massChange = released.extend({ heldAt: z.date().describe("When the latest of them was held") });

export const pricingRoutes = [
  route("GET /holds", {
    summary: "List what the price guards, the breaker and the marketplaces' quarantines are holding",
    needs: "any-key",
    query: holdList.query,
    reply: holdList.reply,
    handle: ({ database, caller, query }) =>
      holdList.read(database, tenantFilter(caller, query.tenant), query),
  }),
  route("POST /tenants/:tenant/holds/approve", {
    summary: "Let held prices go. One that has changed since it was seen stays held",
    needs: "approve",
    body: bulkOf(pricing.approval),
    reply: bulkReply,
    handle: ({ database, params, body }) => pricing.approveHolds(database, params.tenant, body),
  }),
  route("GET /tenants/:tenant/holds/mass-changes", {
    summary: "Count what the breaker holds, by account and kind",
    needs: "any-key",
    query: scope,
    reply: z.object({ items: z.array(massChange) }),
    handle: async ({ database, params, query }) => ({
      items: await readMassChanges(database, { ...params, ...query }),
    }),
  }),
  route("POST /tenants/:tenant/holds/release", {
    summary: "Release a mass change that the breaker holds. Nothing that it holds later is covered",
    needs: "approve",
    body: scope.extend({
      seenUpTo: instant
        .optional()
        .describe("The latest `heldAt` that was seen. Without it, all that is held now"),
    }),
    reply: z.object({ items: z.array(released), stillHeld: z.array(massChange) }),
    handle: async ({ database, params, body }) => ({
      items: await releaseBreaker(database, { ...params, ...body }),
      stillHeld: await readMassChanges(database, { ...params, ...body }),
    }),
  }),
  route("GET /tenants/:tenant/promotions", {
    summary: "List promotions, the latest start first",
    needs: "any-key",
    query: promotionList.query,
    reply: promotionList.reply,
    handle: ({ database, params, query }) => promotionList.read(database, params.tenant, query),
  }),
  route("POST /tenants/:tenant/promotions", {
    summary: "Check both ends of a promotion, and schedule it on all of the seller's accounts",
    needs: byContent("prices"),
    body: pricing.promotionRequest,
    reply: z.object({ id: z.string(), startsAt: z.date(), endsAt: z.date(), delivery: z.array(z.string()) }),
    handle(call) {
      if (call.body.allowLargeSteps) requirePermissions(call.caller, ["approve"], "`allowLargeSteps`");
      return pricing.schedulePromotion(call, call.params.tenant, call.body);
    },
  }),
  route("DELETE /tenants/:tenant/promotions/:id", {
    summary: "End a promotion now, or call it off",
    needs: "prices",
    reply: z.object({ products: z.int() }),
    handle: ({ database, params }) => deletePromotion(database, params.tenant, params.id),
  }),
  ...tableRoutes("exchange-rates", exchangeRates, {
    set: byContent("prices"),
    remove: "prices",
    check(caller, items) {
      if (fieldsGiven(items).includes("doubt"))
        requirePermissions(caller, ["approve"], "Accepting a wild rate");
    },
  }),
];
