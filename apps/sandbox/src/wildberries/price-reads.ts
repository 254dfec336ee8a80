import { z } from "zod";

import { type Call, ok, parseOrRefuse, type Reply } from "../core/call";
import type { Offer } from "../core/offers";
import { type Card, type Cards, discountedMinor } from "./cards";
import { type PriceTasks, type Task, TASK_STATUS } from "./price-tasks";
import type { WbAccount } from "./settings";
import { isoSeconds, type Operation, type Operations, queryInt, textError } from "./wire";

const CURRENCY = { currencyIsoCode4217: "RUB" };
const ITEM_STATUS = { waiting: 1, applied: 2, failed: 3 };

const paging = z.object({ limit: queryInt(1, 1000), offset: queryInt(0).default(0) });
const taskQuery = z.object({ uploadID: queryInt(1) });
const taskItemsQuery = paging.extend(taskQuery.shape);
const goodsQuery = paging.extend({ filterNmID: queryInt(1).optional() });
const sizesQuery = paging.extend({ nmID: queryInt(1) });
const goodsRequest = z.object({ nmList: z.array(z.int()).min(1).max(1000) });

const INVALID = "Invalid request parameters";
const parse = <T>(schema: z.ZodType<T>, input: unknown): T =>
  parseOrRefuse(schema, input, () => textError(400, INVALID));
const data = (value: object | null): Reply => ok({ data: value, error: false, errorText: "" });
const reading = (run: (call: Call) => Reply): Operation => ({ group: "prices", run });

const summaryOf = ({ id, status, uploadedMs, items }: Task): object => ({
  uploadID: id,
  status,
  uploadDate: isoSeconds(uploadedMs),
  activationDate: isoSeconds(uploadedMs),
  overAllGoodsNumber: items.length,
  successGoodsNumber:
    status === TASK_STATUS.waiting || status === TASK_STATUS.cancelled
      ? 0
      : items.filter((item) => item.errorText === undefined).length,
});

export function taskReadOperations(account: WbAccount, tasks: PriceTasks): Operations {
  function itemsOf(call: Call, waiting: boolean): { uploadID: number | null; rows: object[] | null } {
    const { uploadID, limit, offset } = parse(taskItemsQuery, call.query);
    const task = tasks.get(uploadID);
    if (!task || (task.status === TASK_STATUS.waiting) !== waiting) return { uploadID: null, rows: null };
    const page = call.surviving(
      task.items.slice(offset, offset + limit),
      (item) => tasks.subjectOf(item)?.offers[0]?.sku,
    );
    const rows = page.map((item) => {
      const card = tasks.subjectOf(item)?.card;
      const errorText = task.status === TASK_STATUS.cancelled ? "The upload was cancelled" : item.errorText;
      const settledStatus = errorText === undefined ? ITEM_STATUS.applied : ITEM_STATUS.failed;
      return {
        ...item,
        ...CURRENCY,
        vendorCode: card?.vendorCode ?? "",
        discount: item.discount ?? card?.discountPercent ?? 0,
        status: waiting ? ITEM_STATUS.waiting : settledStatus,
        errorText: errorText ?? null,
      };
    });
    return { uploadID, rows };
  }

  return {
    "GET /api/v2/history/tasks": reading((call) => {
      const task = tasks.get(parse(taskQuery, call.query).uploadID);
      const { unfinishedTask } = account.behaviour;
      if (task && (task.status !== TASK_STATUS.waiting || unfinishedTask === "status-1"))
        return data(summaryOf(task));
      if (unfinishedTask === "error") return textError(400, INVALID);
      return unfinishedTask === "error-in-200" ? textError(200, "The upload was not found") : data(null);
    }),
    "GET /api/v2/buffer/tasks": reading((call) => {
      const task = tasks.get(parse(taskQuery, call.query).uploadID);
      return data(task?.status === TASK_STATUS.waiting ? summaryOf(task) : null);
    }),
    "GET /api/v2/history/goods/task": reading((call) => {
      const { uploadID, rows } = itemsOf(call, false);
      return ok({ data: { uploadID, historyGoods: rows } });
    }),
    "GET /api/v2/buffer/goods/task": reading((call) => {
      const { uploadID, rows } = itemsOf(call, true);
      return data({ uploadID, bufferGoods: rows });
    }),
  };
}

export function priceReadOperations(cards: Cards): Operations {
  const cardFields = (card: Card): object => ({
    ...CURRENCY,
    nmID: card.nmId,
    vendorCode: card.vendorCode,
    discount: card.discountPercent,
    clubDiscount: 0,
    editableSizePrice: card.editableSizePrice,
    isBadTurnover: card.clearance,
  });

  function sizeFields({ offer, name }: { offer: Offer; name: string }): object {
    const discountedPrice = cards.buyerPriceMinor(offer) / 100;
    return {
      sizeID: offer.key,
      techSizeName: name,
      price: offer.priceMinor / 100,
      discountedPrice,
      clubDiscountedPrice: discountedPrice,
    };
  }

  const goods = (call: Call, found: Card[]): Reply =>
    data({
      listGoods: call
        .surviving(found, (card) => card.sizes[0]?.sku)
        .map((card) => ({ ...cardFields(card), sizes: cards.sizesOf(card).map(sizeFields) })),
    });

  const known = (nmIds: number[]): Card[] => [...new Set(nmIds)].flatMap((nmId) => cards.priced(nmId) ?? []);

  function quarantineRow(card: Card): object {
    const old = cards.priceOf(card);
    const held = card.quarantined ?? old;
    return {
      ...CURRENCY,
      nmID: card.nmId,
      sizeID: null,
      newPrice: held.priceMinor / 100,
      oldPrice: old.priceMinor / 100,
      newDiscount: held.discountPercent,
      oldDiscount: old.discountPercent,
      priceDiff: (discountedMinor(held) - discountedMinor(old)) / 100,
    };
  }

  return {
    "GET /api/v2/list/goods/filter": reading((call) => {
      const { limit, offset, filterNmID } = parse(goodsQuery, call.query);
      return goods(
        call,
        filterNmID === undefined ? cards.byId.slice(offset, limit) : known([filterNmID]).slice(offset),
      );
    }),
    "POST /api/v2/list/goods/filter": reading((call) =>
      goods(call, known(parse(goodsRequest, call.body).nmList)),
    ),
    "GET /api/v2/list/goods/size/nm": reading((call) => {
      const { limit, offset, nmID } = parse(sizesQuery, call.query);
      const rows = known([nmID])
        .filter((card) => card.editableSizePrice)
        .flatMap((card) => cards.sizesOf(card).map((size) => ({ ...cardFields(card), ...sizeFields(size) })));
      return data({ listGoods: rows.slice(offset, offset + limit) });
    }),
    "GET /api/v2/quarantine/goods": reading((call) => {
      const { limit, offset } = parse(paging, call.query);
      const held = cards.quarantine.slice(offset, limit);
      return data(held.length > 0 ? { quarantineGoods: held.map(quarantineRow) } : null);
    }),
  };
}
