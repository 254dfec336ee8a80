import { type Connection, NotTried, type Offer, type Probe } from "@shelfsync/ports";

import { type Api, createApi } from "./api";
import { offerPages } from "./cards";
import { FBS, warehouses } from "./directory";
import { createPriceApi, type PriceApi } from "./price-api";
import { quarantinePage, readCards } from "./price-reader";
import { finishedTask, lastUploadId, taskItems } from "./price-task";
import { entryPage, joined, type Promotion, promotionsAt } from "./promotions";
import { latestWindowMs, returnRows } from "./return-feed";
import { amountsOf } from "./stock-reader";
import type { Task } from "./task";
import { DAY_MS } from "./task-list";
import { FIRST_PAGE, isSupplyScanned, newTasks, statusesOf, taskPage } from "./task-queries";
import { labelOf, ruleFor } from "./task-states";
import { missingScope } from "./token";

const SAMPLE_ITEMS = 20;
const MARKETPLACE = "Marketplace";
const PRICES = "Prices and discounts";

interface Found {
  offer?: Offer;
}

/** What a probe needs from an earlier one. */
function known<T>(value: T | null | undefined, what: string): T {
  if (value === undefined || value === null) throw new NotTried(`There is no ${what} to ask about`);
  return value;
}

/** A probe that finds no differences of its own. */
function reading(call: string, needs: string, purpose: string, read: (now: Date) => Promise<unknown>): Probe {
  return { call, needs, purpose, run: (now) => read(now).then(() => undefined) };
}

export function createProbes(connection: Connection): Probe[] {
  const api = createApi(connection);
  const found: Found = {};
  return [
    ...catalogueProbes(api, found),
    ...orderProbes(api),
    // It throws where the token lacks the category, which must fail only the probes that need it.
    ...priceProbes(() => createPriceApi(connection), found),
    ...(api.token.isTest ? [] : [...promotionProbes(api), returnProbe(api)]),
  ];
}

function catalogueProbes(api: Api, found: Found): Probe[] {
  let warehouseId: string | undefined;
  return [
    {
      call: "GET /api/v3/warehouses",
      needs: MARKETPLACE,
      purpose: "Warehouses",
      async run() {
        const all = await warehouses(api);
        warehouseId = all.find(({ deliveryType }) => deliveryType === FBS)?.id;
        return all
          .filter(({ deliveryType }) => deliveryType !== FBS)
          .map(({ id }) => `Warehouse ${id} is not FBS, so its sales go unseen`);
      },
    },
    reading("POST /content/v2/get/cards/list", "Content", "Cards", async () => {
      found.offer = (await offerPages(api, "list").next()).value?.[0];
    }),
    reading("POST /content/v2/get/cards/trash", "Content", "Cards in the bin", () =>
      offerPages(api, "trash").next(),
    ),
    reading("POST /api/v3/stocks/{warehouseId}", MARKETPLACE, "Stock", async () =>
      amountsOf(api, known(warehouseId, "FBS warehouse"), [known(found.offer, "card").offerId]),
    ),
  ];
}

function orderProbes(api: Api): Probe[] {
  const tasks: Task[] = [];
  return [
    reading("GET /api/v3/orders/new", MARKETPLACE, "New orders", async () => {
      tasks.push(...(await newTasks(api)).items.slice(0, SAMPLE_ITEMS));
    }),
    reading("GET /api/v3/orders", MARKETPLACE, "Orders by date", async (now) => {
      const period = { fromMs: Number(now) - 29 * DAY_MS, toMs: Number(now) };
      tasks.push(...(await taskPage(api, { ...period, next: FIRST_PAGE, limit: SAMPLE_ITEMS })).tasks.items);
    }),
    {
      call: "POST /api/v3/orders/status",
      needs: MARKETPLACE,
      purpose: "Order statuses",
      async run() {
        if (tasks.length === 0) throw new NotTried("There is no order to ask about");
        const statuses = await statusesOf(
          api,
          tasks.map((task) => task.id),
        );
        const unknown = [...statuses.values()].filter((status) => !ruleFor(status)).map(labelOf);
        return [...new Set(unknown)].map((state) => `Shelfsync does not know the state ${state}`);
      },
    },
    reading("GET /api/v3/supplies/{supplyId}", MARKETPLACE, "Whether a cancelled order had left", async () =>
      isSupplyScanned(api, known(tasks.find((task) => task.supplyId)?.supplyId, "supply")),
    ),
  ];
}

function priceProbes(api: () => PriceApi, found: Found): Probe[] {
  const upload = async (): Promise<string> => known(await lastUploadId(api()), "recent price upload");
  return [
    reading("POST /api/v2/list/goods/filter", PRICES, "Prices", async () =>
      readCards(api(), [known(found.offer?.priceTarget, "card")]),
    ),
    reading("GET /api/v2/quarantine/goods", PRICES, "Quarantined prices", async () =>
      quarantinePage(api(), 0),
    ),
    reading("GET /api/v2/history/tasks", PRICES, "The outcome of a price upload", async () =>
      finishedTask(api(), await upload()),
    ),
    reading("GET /api/v2/history/goods/task", PRICES, "The items of a price upload", async () =>
      taskItems(api(), await upload(), []),
    ),
  ];
}

function promotionProbes(api: Api): Probe[] {
  let promotions: Promotion[] = [];
  const list = reading("GET /api/v1/calendar/promotions", PRICES, "Promotions", async (now) => {
    if (!api.token.setsPrices) throw missingScope(PRICES);
    promotions = await promotionsAt(api, Number(now));
  });
  if (api.token.isPlainBase) return [list];
  return [
    list,
    reading("GET /api/v1/calendar/promotions/details", PRICES, "The seller's promotions", async () =>
      joined(api, [known(promotions[0], "promotion")]),
    ),
    reading("GET /api/v1/calendar/promotions/nomenclatures", PRICES, "The cards in a promotion", async () =>
      entryPage(api, known(promotions.find((each) => each.listsCards)?.id, "regular promotion"), 0),
    ),
  ];
}

function returnProbe(api: Api): Probe {
  return reading("GET /api/analytics/v1/item-returns", "Analytics", "Returns", async (now) => {
    if (!api.token.readsReturns) throw missingScope("Analytics");
    await returnRows(api, latestWindowMs(now), { status: "archive", offset: 0 }, SAMPLE_ITEMS);
  });
}
