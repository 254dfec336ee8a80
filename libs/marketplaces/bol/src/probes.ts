import { checkProbe, isoDate, needed, NotTried, type Probe } from "@shelfsync/ports";
import { compact } from "es-toolkit";

import type { Api } from "./api";
import { getProduct } from "./content-reader";
import { getReport, LATEST_TICKET } from "./content-tickets";
import { getRetailerId } from "./directory";
import { isBeyondDemo, unlessMissing } from "./faults";
import { listReferences } from "./fulfilment/ship";
import { getOffer, isFulfilledByBol, isOfferId, type LiveOffer, readOfferPage } from "./offers";
import { doubtAbout, getOrder, type ListedItem, listOrders } from "./order";
import { findProcesses, getProcess } from "./process";
import { listReturns } from "./return-feed";
import { unknownStates } from "./states";
import { getReasons } from "./stock";

/** The least that bol's replies know of. */
const PAGE = { "page-size": 25 };

const unknownWords = (states: string[]): string[] => states.map((state) => `Unknown ${state}`);

const itemDifferences = (item: ListedItem): string[] => [
  ...unknownWords(unknownStates(item)),
  ...compact([doubtAbout(item)]),
];

const offerDifferences = (offer: LiveOffer): string[] => [
  ...(isOfferId(offer.offerId) ? [] : ["An offer's id is no UUID in lower case"]),
  ...(offer.stock || isFulfilledByBol(offer) ? [] : ["An offer's stock cannot be read"]),
  ...(offer.pricing ? [] : ["An offer's prices cannot be read"]),
  ...unknownWords(unknownStates({ fulfilmentMethod: offer.fulfilment?.method })),
];

function probe(call: string, purpose: string, run: (now: Date) => Promise<readonly string[]>): Probe {
  return checkProbe(call, purpose, undefined, (now) =>
    run(now).catch((error: unknown) => {
      throw isBeyondDemo(error) ? new NotTried("bol's demo environment has no reply for it") : error;
    }),
  );
}

function offerProbes(api: Api): Probe[] {
  let offers: LiveOffer[] = [];
  const anOffer = (): LiveOffer => needed(offers[0], "The account has no offer to ask about");
  const anEan = (): string => needed(anOffer().ean, "The first offer shows no EAN");

  /** That a search finds these offers, and no others than those that it should. */
  async function search(
    filter: Record<string, string | string[]>,
    expected: LiveOffer[],
    matches: (offer: LiveOffer) => boolean,
  ): Promise<string[]> {
    const { items } = (await readOfferPage(api, { ...filter, ...PAGE })).offers;
    if (api.isDemo) return [];
    if (!items.every(matches)) return ["The search gives offers that were not asked for"];
    const isWhole = expected.every(({ offerId }) => items.some((offer) => offer.offerId === offerId));
    return isWhole ? [] : ["The search leaves out an offer that was asked for"];
  }

  return [
    probe("GET /retailer/offers", "Offers to link", async () => {
      const { items } = (await readOfferPage(api, PAGE)).offers;
      offers = items.filter(({ offerId }) => isOfferId(offerId)).slice(0, 2);
      return items.flatMap(offerDifferences);
    }),
    probe("GET /retailer/offers?offer-ids", "Stock and prices", async () => {
      const ids = [anOffer(), ...offers.slice(1)].map(({ offerId }) => offerId);
      return search({ "offer-ids": ids }, offers, ({ offerId }) => ids.includes(offerId));
    }),
    probe("GET /retailer/offers?eans", "The offers of an EAN", async () =>
      search({ eans: [anEan()] }, [anOffer()], ({ ean }) => ean === anEan()),
    ),
    probe("GET /retailer/offers?reference", "The offers of a SKU", async () => {
      const reference = needed(anOffer().reference, "The first offer has no reference");
      return search({ reference }, [anOffer()], (offer) => offer.reference === reference);
    }),
    probe("GET /retailer/offers/{offer-id}", "One offer", async () =>
      offerDifferences(await getOffer(api, anOffer().offerId)),
    ),
    probe("GET /retailer/offers/{offer-id}/not-for-sale-reasons", "Why an offer is off sale", async () => {
      await getReasons(api, anOffer().offerId);
      return [];
    }),
    probe("GET /retailer/content/catalog-products/{ean}", "Content", async () => {
      needed(await getProduct(api, anEan()).catch(unlessMissing), "bol has no product for the first offer");
      return [];
    }),
  ];
}

function orderProbes(api: Api): Probe[] {
  let orderId: string | undefined;
  let itemId: string | undefined;

  async function list(filter?: Record<string, string | number>): Promise<string[]> {
    const { items } = await listOrders(api, filter, 1);
    orderId ??= items[0]?.orderId;
    return items.flatMap((order) => order.orderItems.items).flatMap(itemDifferences);
  }

  async function returns(handled: boolean): Promise<string[]> {
    const items = (await listReturns(api, handled, 1)).items.flatMap((each) => each.returnItems.items);
    return unknownWords(items.flatMap((item) => item.processingResults.items).flatMap(unknownStates));
  }

  return [
    probe("GET /retailer/orders", "Open and recent orders", () => list()),
    probe("GET /retailer/orders?change-interval-minute", "New and changed orders", () =>
      list({ "change-interval-minute": 2 }),
    ),
    probe("GET /retailer/orders?latest-change-date", "Orders after an absence", (now) =>
      list({ "latest-change-date": isoDate(now.getTime()) }),
    ),
    probe("GET /retailer/orders/{order-id}", "An order's offers and prices", async () => {
      const { items } = (await getOrder(api, needed(orderId, "The account has no recent order"))).orderItems;
      itemId = items[0]?.orderItemId;
      const differences = items.flatMap(itemDifferences);
      if (items.length === 0) differences.push("An order has no items");
      if (items.some((item) => !item.offerId && !item.ean))
        differences.push("An item has no offer and no EAN");
      return differences;
    }),
    probe("GET /retailer/shipments?order-id", "Whether a shipment was made", async () => {
      await listReferences(api, needed(orderId, "The account has no recent order"));
      return [];
    }),
    probe("GET /shared/process-status?entity-id", "Whether a shipment is under way", async () => {
      await findProcesses(api, "CREATE_SHIPMENT", needed(itemId, "The account has no recent order"));
      return [];
    }),
    probe("GET /retailer/returns?handled=false", "Returns that wait", () => returns(false)),
    probe("GET /retailer/returns?handled=true", "Handled returns", () => returns(true)),
  ];
}

function uploadProbes(api: Api): Probe[] {
  const noUpload = "No content upload of the last day is there to ask about";
  let uploadId: string | undefined;
  return [
    probe("GET /shared/process-status/{process-status-id}", "Whether content was taken in", async () => {
      const ticket = await api.connection.cache.get(LATEST_TICKET);
      const found =
        typeof ticket === "string" ? await getProcess(api, ticket).catch(unlessMissing) : undefined;
      const { status, entityId } = needed(found, noUpload);
      if (status !== "SUCCESS") return status === undefined ? ["The process has no status"] : [];
      uploadId = entityId;
      return entityId === undefined ? ["A finished process has no entityId"] : [];
    }),
    probe("GET /retailer/content/upload-report/{upload-id}", "What became of content", async () => {
      const report = await getReport(api, needed(uploadId, noUpload)).catch(unlessMissing);
      if (!report) return ["The process's entityId leads to no report"];
      return report.status === undefined ? ["The report has no status"] : [];
    }),
  ];
}

export function createProbes(api: Api): Probe[] {
  const retailer = probe("GET /retailer/retailers/current", "The seller's id", async () => {
    await getRetailerId(api);
    return [];
  });
  return [...(api.isDemo ? [] : [retailer]), ...offerProbes(api), ...orderProbes(api), ...uploadProbes(api)];
}
