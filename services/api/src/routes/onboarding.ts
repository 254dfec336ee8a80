// In the order that a seller goes through them.

import { account, bulkReply, pageOf, pageQuery, readMappings, warehouseMapping } from "@shelfsync/catalog";
import { followRuleSet } from "@shelfsync/config";
import { requirePermissions, requireSettings, WHOLE_PRODUCTS } from "@shelfsync/context";
import * as onboarding from "@shelfsync/onboarding";
import { z } from "zod";

import { bulkOf } from "../http/bulk-body";
import { byContent } from "../http/needs";
import { Download, route } from "../http/route";
import { distinctBy, forAccount, keyOf } from "./accounts";

const CONNECTED_PAGE = `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Connected</title><body style="font-family: system-ui; max-width: 32rem; margin: 20vh auto">
<h1>Connected</h1><p>Shelfsync now has access to your account. You can close this page.</p></html>`;

/** A link decides whose stock, price and content an offer shows. */
const LINKING = { all: WHOLE_PRODUCTS };

const fieldValues = z.record(z.string().max(100), z.string().max(10_000));
const locations = z.array(z.object({ id: z.string(), name: z.string() }));
const mappings = z.object({ items: z.array(warehouseMapping) });
const checks = z.array(onboarding.check);

export const onboardingRoutes = [
  route("GET /marketplaces", {
    summary: "List the marketplaces, with what connecting to each needs",
    needs: "any-key",
    reply: z.object({ items: z.array(onboarding.marketplaceInfo) }),
    handle: (call) => Promise.resolve({ items: onboarding.describeMarketplaces(call) }),
  }),
  route("PUT /tenants/:tenant/accounts/:account/credentials", {
    summary: "Connect an account, in dry-run, or replace its credentials",
    needs: "settings",
    body: onboarding.connectRequest.extend({ credentials: fieldValues }),
    reply: z.object({ account, locations, credentialsExpireAt: z.date().nullable() }),
    handle: (call) =>
      onboarding.connectWithCredentials(call, { ...call.body, ...keyOf(call) }, followRuleSet),
  }),
  route("POST /tenants/:tenant/accounts/:account/consent", {
    summary: "Make a link with which the seller connects an account, or renews its consent",
    needs: "settings",
    body: onboarding.connectRequest.extend({
      fields: fieldValues.default({}).describe("Those that `consent.fields` of GET /marketplaces names"),
    }),
    reply: z.object({ url: z.string(), expiresAt: z.date() }),
    handle: (call) => onboarding.createConsentLink(call, { ...call.body, ...keyOf(call) }),
  }),
  route("GET /consent/callback", {
    summary: "Where a marketplace sends the seller's browser after a consent",
    needs: "public",
    query: z.object({ state: z.string().max(200) }).catchall(z.string().max(4000)),
    reply: z.instanceof(Download),
    produces: "text/html; charset=utf-8",
    handle: (call) =>
      onboarding.redeemConsent(call, call.query, followRuleSet).then(() => new Download(CONNECTED_PAGE)),
  }),

  route("POST /tenants/:tenant/accounts/:account/doctor", {
    summary: "Start trying every read that Shelfsync relies on. It changes nothing at the marketplace",
    needs: "settings",
    reply: onboarding.doctorState,
    handle: async (call) => onboarding.startDoctor(await forAccount(call)),
  }),
  route("GET /tenants/:tenant/accounts/:account/doctor", {
    summary: "Show whether the doctor is running, and its last report",
    needs: "any-key",
    reply: onboarding.doctorState,
    handle: async (call) => onboarding.readDoctor(await forAccount(call)),
  }),

  route("GET /tenants/:tenant/accounts/:account/locations", {
    summary: "Ask the marketplace for the seller's warehouses there",
    needs: "any-key",
    reply: z.object({ items: locations }),
    handle: async (call) => ({ items: await onboarding.fetchLocations(call, keyOf(call)) }),
  }),
  route("GET /tenants/:tenant/accounts/:account/warehouse-mappings", {
    summary: "Show which warehouse feeds which location",
    needs: "any-key",
    reply: mappings,
    handle: async (call) => ({ items: await readMappings(await forAccount(call)) }),
  }),
  route("PUT /tenants/:tenant/accounts/:account/warehouse-mappings", {
    summary: "Replace the mappings. On a live account, a location that loses its last one is set to zero",
    needs: "settings",
    body: z.strictObject({
      items: z
        .array(warehouseMapping)
        .max(1000)
        .refine(distinctBy("warehouse"), "a warehouse feeds only one location of an account"),
    }),
    reply: mappings,
    handle: (call) => onboarding.mapWarehouses(call, keyOf(call), call.body.items).then(() => call.body),
  }),

  route("POST /tenants/:tenant/accounts/:account/pull", {
    summary:
      "Start pulling the account's offers, to link them by SKU and then by barcode, and put the rest in triage",
    needs: LINKING,
    body: z.strictObject({
      createProducts: z
        .boolean()
        .default(false)
        .describe(
          "For a seller with no file: make a product, with its price and stock, of each offer that resembles none",
        ),
    }),
    reply: onboarding.pullState,
    handle: async (call) => onboarding.startPull(await forAccount(call), call.body.createProducts),
  }),
  route("GET /tenants/:tenant/accounts/:account/pull", {
    summary: "Show how far the last pull has come, and what became of the offers",
    needs: "any-key",
    reply: onboarding.pullState,
    handle: async (call) => onboarding.readPull(await forAccount(call)),
  }),

  route("GET /tenants/:tenant/accounts/:account/triage", {
    summary: "List the offers that a pull could not link, and why",
    needs: "any-key",
    query: onboarding.triageQuery,
    reply: pageOf(onboarding.triageOffer),
    handle: async (call) => onboarding.listTriage(await forAccount(call), call.query),
  }),
  route("POST /tenants/:tenant/accounts/:account/triage", {
    summary:
      "Link offers, ignore them, or make products of them, which goes on in the background as the pull's last step",
    needs: LINKING,
    body: bulkOf(onboarding.decision),
    reply: bulkReply,
    handle: async (call) => onboarding.decideOffers(await forAccount(call), call.body),
  }),

  route("GET /tenants/:tenant/accounts/:account/new-offers", {
    summary:
      "List the offers that were linked automatically, and whose stock only falls until they are accepted",
    needs: "any-key",
    query: pageQuery,
    reply: pageOf(onboarding.newOffer),
    handle: async (call) => onboarding.listNewOffers(await forAccount(call), call.query),
  }),
  route("POST /tenants/:tenant/accounts/:account/new-offers", {
    summary: "Accept automatic links, or reject them, which unlinks the offers",
    needs: LINKING,
    body: bulkOf(onboarding.newOfferDecision),
    reply: bulkReply,
    handle: async (call) => onboarding.decideNewOffers(await forAccount(call), call.body),
  }),

  route("POST /tenants/:tenant/accounts/:account/dry-run", {
    summary:
      "Start reading the account's live stock and prices, for the report and for the checks before going live",
    needs: "settings",
    reply: onboarding.dryRunState,
    handle: async (call) => onboarding.startDryRun(await forAccount(call)),
  }),
  route("GET /tenants/:tenant/accounts/:account/dry-run", {
    summary: "Show how far the dry run has come, and count what going live would change",
    needs: "any-key",
    reply: onboarding.dryRunState,
    handle: async (call) => onboarding.readDryRun(await forAccount(call)),
  }),
  route("GET /tenants/:tenant/accounts/:account/dry-run/report", {
    summary: "List live against desired values, with zeros and large price moves on top",
    needs: "any-key",
    query: onboarding.reportQuery,
    reply: pageOf(onboarding.reportRow),
    handle: async (call) => onboarding.readReport(await forAccount(call), call.query),
  }),

  route("GET /tenants/:tenant/accounts/:account/go-live", {
    summary: "Run the checks before going live. The one for other writers needs a finished dry run",
    needs: "any-key",
    query: z.strictObject({
      kinds: z
        .string()
        .default("stock,price")
        .transform((list): unknown => list.split(","))
        .pipe(onboarding.kinds)
        .describe("Of stock, price and content, with commas"),
    }),
    reply: z.object({ ready: z.boolean(), checks }),
    handle: async (call) => onboarding.checkReadiness(await forAccount(call), call.query.kinds),
  }),
  route("POST /tenants/:tenant/accounts/:account/go-live", {
    summary:
      "Make an account live if the checks pass. Otherwise it is a 409 with each failed check in `errors`",
    needs: byContent("settings"),
    body: onboarding.goLiveRequest,
    reply: z.object({ account, checks }),
    async handle(call) {
      requireSettings(
        call.caller,
        call.body.kinds.map((kind) => `${kind}Mode`),
      );
      if (call.body.overrideOtherWriter)
        requirePermissions(call.caller, ["approve"], "`overrideOtherWriter`");
      return onboarding.goLive(await forAccount(call), call.body);
    },
  }),
];
