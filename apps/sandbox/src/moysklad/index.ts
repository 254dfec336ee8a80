// MoySklad's JSON API 1.2, after its documentation. An account's locations are its stores.
import { randomBytes } from "node:crypto";
import { gzipSync } from "node:zlib";

import { z } from "zod";

import { matchRoute, withHeaders, type Call, type Reply } from "../core/call";
import { ControlError } from "../core/control-error";
import { stringifyJson } from "../core/json";
import type { Shop, Simulator } from "../core/simulator";
import { listAssortment, listCurrencies, listPriceTypes, listStores } from "./dictionaries";
import { editItems } from "./goods";
import { reportStock } from "./stock";
import { StockWebhooks } from "./webhooks";
import { failure, HOST, ROOT, switches, type Company } from "./wire";

/** A call with a user's token costs 4 of 45 units. */
const RATE = { count: 11, perMs: 3000 };
const MOST_AT_ONCE = 5;
const MOST_URL_BYTES = 8192;
const NO_OFFERS = "MoySklad has no offers or orders. Use its action `items`";

const tokenOf = ({ headers }: Call): string | undefined =>
  /^Bearer (.+)$/.exec(headers.authorization ?? "")?.[1];

const unknownSeller = (): Reply =>
  failure(401, 1056, "Ошибка аутентификации: Неправильный пароль или имя пользователя или ключ авторизации");

const throttled = (waitMs: number): Reply =>
  withHeaders(failure(429, 1049, "Превышено ограничение на количество запросов в единицу времени"), {
    "x-lognex-retry-after": String(Math.ceil(waitMs)),
    "x-lognex-reset": String(Math.ceil(waitMs)),
  });

function compressed(reply: Reply, remaining: number): Reply {
  const text = typeof reply.body === "string" ? reply.body : stringifyJson(reply.body);
  return withHeaders(
    { ...reply, body: gzipSync(text) },
    {
      "content-encoding": "gzip",
      "x-ratelimit-remaining": String(remaining),
      "x-lognex-retry-timeinterval": String(RATE.perMs),
    },
  );
}

function refuseTrade(): never {
  throw new ControlError(400, NO_OFFERS);
}

function open(company: Company): Shop {
  const webhooks = new StockWebhooks(company);
  const routes: Record<string, (call: Call, id?: string) => Reply> = {
    "GET /entity/store": (call) => listStores(company, call),
    "GET /entity/currency": (call) => listCurrencies(company, call),
    "GET /context/companysettings/pricetype": () => listPriceTypes(company),
    "GET /entity/assortment": (call) => listAssortment(company, call),
    "GET /report/stock/all/current": (call) => reportStock(company, call, false),
    "GET /report/stock/bystore/current": (call) => reportStock(company, call, true),
    "GET /entity/webhookstock": (call) => webhooks.list(call),
    "POST /entity/webhookstock": (call) => webhooks.save(call),
    "PUT /entity/webhookstock/*": (call, id) => webhooks.save(call, id),
  };
  let underWay = 0;

  function answer(call: Call): Reply {
    for (const [route, serve] of Object.entries(routes)) {
      const parameters = matchRoute(route.replace(" ", ` ${ROOT}`), call);
      if (parameters) return serve(call, parameters[0]);
    }
    return failure(404, 1002, `Неопознанный путь: ${call.path}`);
  }

  return {
    admit(call) {
      if (!call.headers["accept-encoding"]?.includes("gzip")) return { refusal: { status: 415 } };
      if (new URLSearchParams(call.query as Record<string, string>).toString().length > MOST_URL_BYTES)
        return { refusal: { status: 414 } };
      if (company.row.revoked || tokenOf(call) !== company.row.credentials.values.token)
        return { refusal: unknownSeller() };
      if (underWay >= MOST_AT_ONCE)
        return { refusal: failure(429, 1073, "Превышено ограничение на одновременное количество запросов") };
      const { waitMs, remaining } = company.limits.takeFromWindow("calls", RATE);
      if (waitMs > 0) return { refusal: throttled(waitMs) };
      underWay++;
      return { answer, finish: (reply) => compressed(reply, remaining), end: () => underWay-- };
    },
    orderRules: refuseTrade,
    editOffer: refuseTrade,
    describeOffer: refuseTrade,
    actions: {
      items(input) {
        const { items, movesStock } = editItems(company, input);
        if (movesStock) webhooks.stockMoved();
        return items;
      },
    },
  };
}

export const moysklad: Simulator<z.infer<typeof switches>> = {
  marketplace: "moysklad",
  isSource: true,
  hosts: [HOST],
  switches,
  newTraits: z.never(NO_OFFERS),
  editedTraits: z.never(NO_OFFERS),
  issueCredentials: (sellerId) => ({ values: { token: sellerId + randomBytes(16).toString("hex") } }),
  sellerIdOf: (call) => tokenOf(call)?.slice(0, -32),
  unknownSeller,
  error: (_call, status, message) => failure(status, 1999, message),
  throttled,
  open,
};
