// The calls about DBS tasks by id. A write fails task by task, inside a 200.
import { randomUUID } from "node:crypto";

import { z } from "zod";

import { type Call, ok, parseOrRefuse, type Reply } from "../../core/call";
import { buyerOf, firstSku, type Part } from "../../core/order-book";
import { pdfOf } from "../../core/pdf";
import { DBS } from "../settings";
import { badBody, badParameter, type Operation, type Operations, taskId, taskIds } from "../wire";
import type { Desk, TaskWrite } from "./desk";
import { sgtins } from "./fbs";
import { stickerOf } from "./stickers";

const BASE = "POST /api/marketplace/v3/dbs/orders";
const NOT_FOUND = [{ code: 404, detail: "NotFound" }];

const markRequest = z.object({
  orders: z
    .array(z.object({ orderId: taskId, sgtins }))
    .min(1)
    .max(1000),
});
const stickerQuery = z.object({ type: z.literal("pdf"), width: z.literal("58"), height: z.literal("40") });

const badRequest = (why: string): Reply => ({
  status: 400,
  body: { title: "IncorrectRequest", detail: { why }, origin: "dbs-public-api", requestId: randomUUID() },
});

const idsIn = (call: Call): string[] =>
  parseOrRefuse(z.object({ ordersIds: taskIds(1000) }), call.body, badRequest).ordersIds;

export function dbsOperations(desk: Desk): Operations {
  function skuOf(id: string): string | undefined {
    const part = desk.task(id, DBS);
    return part && firstSku(part);
  }

  /** Those that are confirmed and have not ended. */
  function underWay(call: Call, max: number): Part[] {
    const { orders } = parseOrRefuse(z.object({ orders: taskIds(max) }), call.body, badBody);
    return desk.tasks(call, orders, DBS).filter(({ state }) => state === "packed" || state === "shipped");
  }

  function result(call: Call, id: string, writeOf: (part: Part) => TaskWrite): object {
    const part = desk.task(id, DBS);
    if (!part) return { orderId: BigInt(id), isError: true, errors: NOT_FOUND };
    const write = writeOf(part);
    if (desk.write(call, part, write)) return { orderId: BigInt(id), isError: false };
    const detail =
      write.step === "deliver" && part.state === "packed" ? "MetaValidationFail" : "StatusMismatch";
    return { orderId: BigInt(id), isError: true, errors: [{ code: 409, detail }] };
  }

  const statusWrite = (writeOf: (part: Part) => TaskWrite): Operation => ({
    group: "dbsStatus",
    writes: true,
    run: (call) =>
      ok({
        requestId: randomUUID(),
        results: call.surviving(idsIn(call), skuOf).map((id) => result(call, id, writeOf)),
      }),
  });

  function mark(call: Call): Reply {
    const { orders } = parseOrRefuse(markRequest, call.body, badRequest);
    const results = call
      .surviving(orders, ({ orderId }) => skuOf(orderId))
      .map(({ orderId, sgtins: [code] }) => result(call, orderId, (part) => desk.marking(part, code)));
    return ok({ requestId: randomUUID(), results });
  }

  function statuses(call: Call): Reply {
    const ids = idsIn(call);
    const parts = desk.tasks(call, ids, DBS);
    desk.logReading(ids, parts);
    return ok({
      orders: [
        ...parts.map((part) => ({ orderId: BigInt(part.id), ...desk.statuses.of(part) })),
        ...ids.filter((id) => !desk.task(id, DBS)).map((id) => ({ orderId: BigInt(id), errors: NOT_FOUND })),
      ],
    });
  }

  function meta(call: Call): Reply {
    const orders = desk
      .tasks(call, idsIn(call), DBS)
      .map((part) => ({ orderId: BigInt(part.id), isError: false, metaDetails: desk.metaOf(part) }));
    return ok({ requestId: randomUUID(), orders });
  }

  function buyers(call: Call): Reply {
    const orders = underWay(call, 1000).map(({ id, orderKey }) => {
      const { name, phone } = buyerOf(orderKey);
      return {
        orderID: BigInt(id),
        firstName: name,
        fullName: name,
        replacementPhone: "",
        phone,
        phoneCode: 1234,
      };
    });
    return ok({ orders });
  }

  function stickers(call: Call): Reply {
    parseOrRefuse(stickerQuery, call.query, badParameter);
    const labelled = underWay(call, 100).filter(() => desk.account.behaviour.dbsToPickupPoints);
    return ok({
      stickers: labelled.map((part) => ({ ...stickerOf(part), file: pdfOf([part.id]).toString("base64") })),
    });
  }

  return {
    [`${BASE}/status/info`]: { group: "orders", run: statuses },
    [`${BASE}/status/confirm`]: statusWrite((part) => ({
      step: "confirm",
      isAllowed: part.state === "new",
      apply: () => desk.actions().advance([part], "packed"),
    })),
    [`${BASE}/status/deliver`]: statusWrite((part) => ({
      step: "deliver",
      isAllowed: part.state === "packed" && desk.isMarkingInOrder(part),
      shippedUnits: 1,
      apply: () => desk.actions().advance([part], "shipped"),
    })),
    [`${BASE}/status/cancel`]: statusWrite((part) => desk.cancelling(part)),
    [`${BASE}/meta/sgtin`]: { group: "dbsMarking", writes: true, run: mark },
    [`${BASE}/meta/details`]: { group: "orders", run: meta },
    [`${BASE}/stickers`]: { group: "orders", run: stickers },
    "POST /api/v3/dbs/orders/client": { group: "orders", run: buyers },
  };
}
