// The calls about FBS tasks by id.
import { z } from "zod";

import { type Call, ok, parseOrRefuse, Refusal, type Reply } from "../../core/call";
import type { Part } from "../../core/order-book";
import { FBS } from "../settings";
import { badBody, badParameter, idIn, marketplaceError, type Operations, taskIds } from "../wire";
import type { Desk } from "./desk";
import { stickerFile, stickerOf, stickerType } from "./stickers";

export const sgtins = z.tuple([z.string().min(16).max(135)], z.string());

const stickerQuery = z.union([
  z.object({ type: stickerType, width: z.literal("58"), height: z.literal("40") }),
  z.object({ type: stickerType, width: z.literal("40"), height: z.literal("30") }),
]);

const idsIn = (call: Call, max: number): string[] =>
  parseOrRefuse(z.object({ orders: taskIds(max) }), call.body, badBody).orders;

export function fbsOperations(desk: Desk): Operations {
  function taskIn(call: Call): Part {
    const part = desk.task(idIn(call), FBS);
    if (!part) throw new Refusal(marketplaceError(404, "NotFound", "There is no such task"));
    return part;
  }

  function statuses(call: Call): Reply {
    const ids = idsIn(call, 1000);
    const parts = desk.tasks(call, ids, FBS);
    desk.logReading(ids, parts);
    return ok({
      orders: parts.map((part) => ({
        id: BigInt(part.id),
        isCancellable: desk.cancelling(part).isAllowed,
        ...desk.statuses.of(part),
      })),
    });
  }

  function cancel(call: Call): Reply {
    const part = taskIn(call);
    if (desk.write(call, part, desk.cancelling(part))) return { status: 204 };
    return marketplaceError(409, "StatusMismatch", "The task's status does not allow it");
  }

  function mark(call: Call): Reply {
    const [code] = parseOrRefuse(z.object({ sgtins }), call.body, badBody).sgtins;
    const part = taskIn(call);
    if (desk.write(call, part, desk.marking(part, code))) return { status: 204 };
    return marketplaceError(
      409,
      part.marked ? "FailedToUpdateMeta" : "MetaKeyNotRequired",
      "The code was not set",
    );
  }

  function meta(call: Call): Reply {
    const parts = desk.tasks(call, idsIn(call, 100), FBS);
    return ok({ orders: parts.map((part) => ({ id: BigInt(part.id), metaDetails: desk.metaOf(part) })) });
  }

  function stickers(call: Call): Reply {
    const { type, width, height } = parseOrRefuse(stickerQuery, call.query, badParameter);
    const packed = desk
      .tasks(call, idsIn(call, 100), FBS)
      .filter((part) => ["confirm", "complete"].includes(desk.statuses.of(part).supplierStatus));
    return ok({
      // No order is promised.
      stickers: packed
        .reverse()
        .map(stickerOf)
        .map((sticker) => ({
          ...sticker,
          file: stickerFile(sticker.barcode, type, Number(width), Number(height)),
        })),
    });
  }

  return {
    "POST /api/v3/orders/status": { group: "orders", run: statuses },
    "PATCH /api/v3/orders/{id}/cancel": { group: "cancel", writes: true, run: cancel },
    "PUT /api/v3/orders/{id}/meta/sgtin": { group: "orders", writes: true, run: mark },
    "POST /api/marketplace/v3/orders/meta": { group: "orders", run: meta },
    "POST /api/v3/orders/stickers": { group: "orders", run: stickers },
  };
}
