import {
  checkProbe,
  type Connection,
  DAY_MS,
  needed,
  type Offer,
  type Probe,
  readProbe,
} from "@shelfsync/ports";

import { type Api, createApi, forDbs } from "./api";
import { hasOrderFeed, isDbsWarehouse, offerPages, warehouses } from "./directory";
import { createPriceApi, type PriceApi, quarantinePage, readCards } from "./price-reader";
import { finishedTask, lastUploadId, taskItems } from "./price-tickets";
import { entryPage, joined, type Promotion, promotionsAt } from "./promotions";
import { latestWindowMs, returnRows } from "./return-feed";
import { amountsOf } from "./stock";
import type { Task } from "./task";
import { FIRST_PAGE, isSupplyScanned, newTasks, statusesOf, taskPage } from "./task-queries";
import { labelOf, ruleFor } from "./task-states";
import { missingScope } from "./token";

const SAMPLE_ITEMS = 20;
const MARKETPLACE = "Marketplace";
const PRICES = "Prices and discounts";

interface Found {
  offer?: Offer;
  hasDbs?: boolean;
}

const known = <T>(value: T | null | undefined, what: string): T =>
  needed(value, `There is no ${what} to ask about`);

export function createProbes(connection: Connection): Probe[] {
  const api = createApi(connection);
  const found: Found = {};
  return [
    ...catalogueProbes(api, found),
    ...orderProbes(api),
    ...dbsProbes(forDbs(api), found),
    // It throws where the token lacks the category, which must fail only the probes that need it.
    ...priceProbes(() => createPriceApi(connection), found),
    ...(api.token.isTest ? [] : [...promotionProbes(api), returnProbe(api)]),
  ];
}

function catalogueProbes(api: Api, found: Found): Probe[] {
  let warehouseId: string | undefined;
  return [
    checkProbe("GET /api/v3/warehouses", "Warehouses", MARKETPLACE, async () => {
      const all = await warehouses(api);
      warehouseId = all.find(hasOrderFeed)?.id;
      found.hasDbs = all.some(isDbsWarehouse);
      return all
        .filter((warehouse) => !hasOrderFeed(warehouse))
        .map(({ id }) => `Warehouse ${id} is neither FBS nor DBS, so its sales go unseen`);
    }),
    readProbe("POST /content/v2/get/cards/list", "Cards", "Content", async () => {
      found.offer = (await offerPages(api, "list").next()).value?.[0];
    }),
    readProbe("POST /content/v2/get/cards/trash", "Cards in the bin", "Content", () =>
      offerPages(api, "trash").next(),
    ),
    readProbe("POST /api/v3/stocks/{warehouseId}", "Stock", MARKETPLACE, async () =>
      amountsOf(api, known(warehouseId, "FBS or DBS warehouse"), [known(found.offer, "card").offerId]),
    ),
  ];
}

function orderProbes(api: Api): Probe[] {
  const tasks: Task[] = [];
  return [
    readProbe("GET /api/v3/orders/new", "New orders", MARKETPLACE, async () => {
      tasks.push(...(await newTasks(api)).items.slice(0, SAMPLE_ITEMS));
    }),
    readProbe("GET /api/v3/orders", "Orders by date", MARKETPLACE, async (now) => {
      tasks.push(...(await sampleOfTasks(api, now)));
    }),
    checkProbe("POST /api/v3/orders/status", "Order statuses", MARKETPLACE, () => unknownStates(api, tasks)),
    readProbe(
      "GET /api/v3/supplies/{supplyId}",
      "Whether a cancelled order had left",
      MARKETPLACE,
      async () => isSupplyScanned(api, known(tasks.find((task) => task.supplyId)?.supplyId, "supply")),
    ),
  ];
}

function dbsProbes(api: Api, found: Found): Probe[] {
  const tasks: Task[] = [];
  return [
    readProbe("GET /api/v3/dbs/orders/new", "New DBS orders", MARKETPLACE, async () => {
      known(found.hasDbs || undefined, "DBS warehouse");
      tasks.push(...(await newTasks(api)).items.slice(0, SAMPLE_ITEMS));
    }),
    readProbe("GET /api/v3/dbs/orders", "DBS orders that have ended", MARKETPLACE, async (now) => {
      known(found.hasDbs || undefined, "DBS warehouse");
      tasks.push(...(await sampleOfTasks(api, now)));
    }),
    checkProbe("POST /api/marketplace/v3/dbs/orders/status/info", "DBS order statuses", MARKETPLACE, () =>
      unknownStates(api, tasks),
    ),
  ];
}

async function sampleOfTasks(api: Api, now: Date): Promise<Task[]> {
  const period = { fromMs: Number(now) - 29 * DAY_MS, toMs: Number(now) };
  return (await taskPage(api, { ...period, next: FIRST_PAGE, limit: SAMPLE_ITEMS })).tasks.items;
}

async function unknownStates(api: Api, tasks: readonly Task[]): Promise<string[]> {
  known(tasks[0], "order");
  const unknown = [...(await statusesOf(api, tasks)).values()].filter((status) => !ruleFor(status));
  return unknown.map((status) => `Shelfsync does not know the state ${labelOf(status)}`);
}

function priceProbes(api: () => PriceApi, found: Found): Probe[] {
  const upload = async (): Promise<string> => known(await lastUploadId(api()), "recent price upload");
  return [
    readProbe("POST /api/v2/list/goods/filter", "Prices", PRICES, async () =>
      readCards(api(), [known(found.offer?.priceTarget, "card")]),
    ),
    readProbe("GET /api/v2/quarantine/goods", "Quarantined prices", PRICES, async () =>
      quarantinePage(api(), 0),
    ),
    readProbe("GET /api/v2/history/tasks", "The outcome of a price upload", PRICES, async () =>
      finishedTask(api(), await upload()),
    ),
    readProbe("GET /api/v2/history/goods/task", "The items of a price upload", PRICES, async () =>
      taskItems(api(), await upload(), []),
    ),
  ];
}

function promotionProbes(api: Api): Probe[] {
  let promotions: Promotion[] = [];
  const list = readProbe("GET /api/v1/calendar/promotions", "Promotions", PRICES, async (now) => {
    if (!api.token.setsPrices) throw missingScope(PRICES);
    promotions = await promotionsAt(api, Number(now));
  });
  if (api.token.isPlainBase) return [list];
  return [
    list,
    readProbe("GET /api/v1/calendar/promotions/details", "The seller's promotions", PRICES, async () =>
      joined(api, [known(promotions[0], "promotion")]),
    ),
    readProbe("GET /api/v1/calendar/promotions/nomenclatures", "The cards in a promotion", PRICES, async () =>
      entryPage(api, known(promotions.find((each) => each.listsCards)?.id, "regular promotion"), 0),
    ),
  ];
}

function returnProbe(api: Api): Probe {
  return readProbe("GET /api/analytics/v1/item-returns", "Returns", "Analytics", async (now) => {
    if (!api.token.readsReturns) throw missingScope("Analytics");
    await returnRows(api, latestWindowMs(now), { status: "archive", offset: 0 }, SAMPLE_ITEMS);
  });
}
