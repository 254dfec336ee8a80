// A task's sticker: its label to print, and the barcode by which a scanner finds the order.
import type { OrderSnapshot } from "@shelfsync/domain";
import {
  ignore,
  isNumericId,
  isRefusal,
  jsonInteger,
  type Labels,
  lenient,
  listOf,
  type Printable,
  VendorError,
  wireId,
} from "@shelfsync/ports";
import { chunk, partition } from "es-toolkit";
import { z } from "zod";

import { type Api, parseAnswer } from "./api";
import { isDbsOrder } from "./handling";
import { DBS_PATH } from "./task-queries";

const MAX_STICKERS = 100;
const FBS_PATH = "/api/v3/orders/stickers";

const stickerSchema = z.object({
  orderId: wireId,
  barcode: lenient(z.string().min(1)),
  file: z.string().min(1),
});
const stickersSchema = z.object({ stickers: listOf(stickerSchema) });

export const pngSticker = (base64: string): Printable => ({
  type: "png",
  bytes: Buffer.from(base64, "base64"),
  widthMm: 58,
  heightMm: 40,
});

const batchesOf = (orders: readonly OrderSnapshot[]): string[][] =>
  chunk(orders.map(({ orderId }) => orderId).filter(isNumericId), MAX_STICKERS);

async function stickersOf(
  api: Api,
  path: string,
  type: string,
  ids: string[],
): Promise<z.infer<typeof stickerSchema>[]> {
  const [query, body] = [{ type, width: 58, height: 40 }, { orders: ids.map(jsonInteger) }];
  return parseAnswer(path, stickersSchema, await api.exchange({ method: "POST", path, query, body })).stickers
    .items;
}

const isPacked = ({ status, lines, handling }: OrderSnapshot): boolean =>
  status === "active" && handling?.stage === "packed" && lines.some((line) => line.openQuantity > 0);

/** Adds the barcodes of tasks that are packed. They are a convenience, so no failure holds the orders up. */
export async function withBarcodes(api: Api, orders: readonly OrderSnapshot[]): Promise<OrderSnapshot[]> {
  const barcodes = new Map<string, string | undefined>();
  for (const ids of batchesOf(
    orders.filter((order) => isPacked(order) && !order.handling?.barcodes?.length),
  )) {
    // ZPL is the smallest format.
    const stickers = await stickersOf(api, FBS_PATH, "zplv", ids).catch(
      ignore((error) => error instanceof VendorError),
    );
    if (!stickers) break;
    for (const { orderId, barcode } of stickers) barcodes.set(orderId, barcode);
  }
  return orders.map((order) => {
    const barcode = barcodes.get(order.orderId);
    return barcode === undefined ? order : { ...order, handling: { ...order.handling, barcodes: [barcode] } };
  });
}

const NOT_PACKED = {
  code: "not-packed",
  message: "Wildberries has a sticker only for an order that is packed, so ship it first",
};
const NO_DBS_LABEL = {
  code: "no-label",
  message:
    "A DBS order has a sticker only once it is confirmed, if it goes to a pickup point, and not with a base token that has no secret",
};

export async function labelsOf(api: Api, orders: readonly OrderSnapshot[]): Promise<Labels> {
  const files = new Map<string, Printable>();
  const refusals = new Map<string, { code: string; message: string }>();

  async function fetchAll(some: OrderSnapshot[], path: string, type: Printable["type"]): Promise<void> {
    for (const ids of batchesOf(some)) {
      try {
        for (const { orderId, file } of await stickersOf(api, path, type, ids))
          files.set(
            orderId,
            type === "png" ? pngSticker(file) : { type, bytes: Buffer.from(file, "base64") },
          );
      } catch (error) {
        if (!isRefusal(error)) throw error;
        for (const id of ids) refusals.set(id, { code: error.code, message: error.message });
      }
    }
  }

  const [dbs, fbs] = partition(orders, isDbsOrder);
  await fetchAll(fbs, FBS_PATH, "png");
  if (!api.token.isPlainBase) await fetchAll(dbs, `${DBS_PATH}/stickers`, "pdf");
  return {
    files: orders.flatMap(({ orderId }) => files.get(orderId) ?? []),
    missing: orders
      .filter(({ orderId }) => !files.has(orderId))
      .map((order) => ({
        orderId: order.orderId,
        ...(refusals.get(order.orderId) ?? (isDbsOrder(order) ? NO_DBS_LABEL : NOT_PACKED)),
      })),
  };
}
