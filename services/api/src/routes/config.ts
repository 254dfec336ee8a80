import { flag, priceChange, slug } from "@shelfsync/catalog";
import * as config from "@shelfsync/config";
import { z } from "zod";

import { tenantFilter } from "../http/guard";
import { byContent, operator } from "../http/needs";
import { Download, route } from "../http/route";

const BY_SETTING = byContent("prices", "content", "settings");

export const configRoutes = [
  route("GET /config", {
    summary: "Export the settings of one seller or all, as a rules file",
    needs: "settings",
    query: z.strictObject({
      tenant: slug.optional(),
      listings: flag.default(true).describe("With the listings' own settings"),
    }),
    reply: z.instanceof(Download),
    produces: "application/yaml",
    isLong: true,
    handle: async (call) =>
      new Download(
        await config.exportRules(call, tenantFilter(call.caller, call.query.tenant), call.query.listings),
      ),
  }),
  route("GET /config/schema.json", {
    summary: "The JSON Schema of a rules file, for editors",
    needs: "public",
    reply: z.unknown(),
    handle: () => Promise.resolve(config.rulesFileSchema()),
  }),
  route("POST /config/plan", {
    summary:
      "Show what a rules file would change, and its effect on today's prices and stock. It changes nothing",
    needs: BY_SETTING,
    body: config.fileRequest,
    reply: config.planReply,
    isLong: true,
    handle: (call) => config.planRules(call, call.caller, call.body),
  }),
  route("POST /config/replay", {
    summary: "Run the recorded counts and orders through the present rules and a file's. It changes nothing",
    needs: { ...BY_SETTING, all: ["reports"] },
    body: config.replayRequest,
    reply: config.replayReply,
    isLong: true,
    handle: (call) => config.replayRules(call, call.caller, call.body),
  }),
  route("POST /config/apply", {
    summary: "Apply a rules file that has been planned, wholly or not at all",
    needs: BY_SETTING,
    body: config.applyRequest,
    reply: config.applyReply,
    isLong: true,
    handle: (call) => config.applyRules(call, call.caller, call.body),
  }),
  route("GET /config/changes", {
    summary: "List the latest 50 rules files that were applied, within 90 days",
    needs: "settings",
    query: z.strictObject({ tenant: slug.optional() }),
    reply: z.object({ items: z.array(config.appliedChange) }),
    handle: async ({ database, caller, query }) => ({
      items: await config.listApplied(database, tenantFilter(caller, query.tenant)),
    }),
  }),
  route("POST /config/changes/:change/revert", {
    summary: "Undo an applied rules file for all of its sellers and rule sets",
    needs: { ...operator(), ...BY_SETTING },
    reply: config.revertAllReply,
    handle: (call) => config.revertForAll(call, call.caller, call.params.change),
  }),
  route("GET /tenants/:tenant/price-changes", {
    summary: "List the latest 50 imports, edits of prices and price rules, and rules files, within 90 days",
    needs: "any-key",
    reply: z.object({ items: z.array(priceChange) }),
    handle: async ({ database, params }) => ({ items: await config.listRevertible(database, params.tenant) }),
  }),
  route("POST /tenants/:tenant/price-changes/:change/revert", {
    summary:
      "Undo one change's prices, or all that a rules file set for this seller, and list the orders taken since",
    needs: BY_SETTING,
    reply: config.revertReply,
    handle: (call) => config.revertChange(call, call.caller, call.params.tenant, call.params.change),
  }),
];
