// Making, filling and closing supplies.
import { z } from "zod";

import { type Call, ok, parseOrRefuse, Refusal, type Reply } from "../../core/call";
import type { Part } from "../../core/order-book";
import { FBS } from "../settings";
import {
  badBody,
  badParameter,
  idIn,
  isoSeconds,
  marketplaceError,
  type Operations,
  queryInt,
  taskIds,
} from "../wire";
import type { Desk } from "./desk";
import { stickerFile, stickerType } from "./stickers";
import { numberOf, type Supply } from "./supplies";

const OFFICE = { id: 1, name: "Коледино", city: "Москва", address: "Коледино, 1" };
const POINTS = [
  { id: 101, name: "СЦ Север", officeType: "sc", available: true },
  { id: 102, name: "Склад Юг", officeType: "sw", available: true },
  { id: 103, name: "ПВЗ Центр", officeType: "pp", available: false },
].map((point) => ({
  ...point,
  city: OFFICE.city,
  address: `Складская, ${point.id}`,
  latitude: 0,
  longitude: 0,
  fulfillment: false,
}));

const listQuery = z.object({
  limit: queryInt(1, 1000),
  next: z
    .string()
    .regex(/^\d{1,19}$/)
    .transform(BigInt),
});
const pointsQuery = z.object({ city: z.string(), officeType: z.string(), shippingDt: z.iso.date() });
const shippingItem = z.object({
  supplyId: z.string(),
  shippingDt: z.iso.date(),
  shippingPointId: z.int(),
  shippingType: z.enum(["selfShipping", "transportCompany"]),
});

const conflict = (code: string, message: string): Reply => marketplaceError(409, code, message);
const timeOrNull = (timeMs: number | undefined): string | null =>
  timeMs === undefined ? null : isoSeconds(timeMs);

export function supplyOperations(desk: Desk): Operations {
  const { account, supplies } = desk;
  const packedIn = (supply: Supply): Part[] =>
    supplies.tasksIn(supply).filter(({ state }) => state === "packed");

  const scanLater = account.agenda.define<string>("scan-supply", (id, atMs) => {
    const supply = supplies.get(id);
    if (!supply) return;
    const parts = packedIn(supply);
    if (parts.length > 0) desk.actions(atMs).advance(parts, "shipped");
    supplies.save({ ...supply, scannedMs: atMs });
  });

  function supplyIn(call: Call): Supply {
    const supply = supplies.get(idIn(call));
    if (!supply) throw new Refusal(marketplaceError(404, "NotFound", "There is no such supply"));
    return supply;
  }

  function describe(supply: Supply): object {
    const [first] = supplies.tasksIn(supply);
    const isComplete = first !== undefined && desk.statuses.of(first).supplierStatus === "complete";
    return {
      id: supply.id,
      name: supply.name,
      done: supply.closedMs !== undefined || isComplete,
      createdAt: isoSeconds(supply.createdMs),
      closedAt: timeOrNull(supply.closedMs),
      scanDt: timeOrNull(supply.scannedMs),
      cargoType: first ? desk.cargoTypeOf(first) : 0,
      destinationOfficeId: first ? OFFICE.id : null,
      ...supply.shipping,
    };
  }

  function list(call: Call): Reply {
    const { limit, next } = parseOrRefuse(listQuery, call.query, badParameter);
    const page = supplies
      .all()
      .filter((supply) => numberOf(supply) > next)
      .slice(0, account.orderPageSize(limit));
    const last = page.at(-1);
    return ok({ next: last ? numberOf(last) : 0, supplies: page.map(describe) });
  }

  /** A repeat makes another. */
  function create(call: Call): Reply {
    const { name } = parseOrRefuse(z.object({ name: z.string().min(1).max(128) }), call.body, badBody);
    const supply = supplies.draft(name);
    if (!call.ignored) supplies.save(supply);
    return ok({ id: supply.id }, 201);
  }

  /** It also takes a task out of any other open supply. One task that does not fit refuses them all. */
  function add(call: Call): Reply {
    const supply = supplyIn(call);
    const { orders: ids } = parseOrRefuse(z.object({ orders: taskIds(100) }), call.body, badBody);
    const parts = desk.tasks(call, ids, FBS);
    const kinds = [...supplies.tasksIn(supply), ...parts].map(
      (part) => `${part.locationId}/${desk.cargoTypeOf(part)}`,
    );
    const isAllowed =
      supply.closedMs === undefined &&
      new Set(kinds).size <= 1 &&
      ids.every((id) => desk.task(id, FBS)) &&
      parts.every(
        (part) =>
          part.state === "new" || (part.state === "packed" && supplies.of(part)?.closedMs === undefined),
      );
    for (const part of parts) {
      const isNew = part.state === "new";
      const apply = (): void => {
        supplies.add(supply, part);
        if (isNew) desk.actions().advance([part], "packed");
      };
      desk.write(call, part, { step: "pack", isAllowed, shippedUnits: isNew ? 1 : undefined, apply });
    }
    return isAllowed
      ? { status: 204 }
      : conflict("FailedToAddSupplyOrder", "The task and the supply do not fit");
  }

  function orderIds(call: Call): Reply {
    const parts = supplies.tasksIn(supplyIn(call));
    for (const { id } of parts) account.logOrderAct({ order: id, step: "read" });
    return ok({ orderIds: parts.map(({ id }) => BigInt(id)) });
  }

  function obstacleToClosing(supply: Supply): Reply | undefined {
    if (supply.closedMs !== undefined) return conflict("StatusMismatch", "The supply is closed");
    if (supplies.tasksIn(supply).length === 0)
      return conflict("SupplyHasZeroOrders", "The supply has no tasks");
    if (!packedIn(supply).every((part) => desk.isMarkingInOrder(part)))
      return conflict("MetaValidationFail", "Fix them to dispatch items");
    if (account.behaviour.needsShippingPoint && !supply.shipping)
      return conflict("SupplyShippingRequired", "Specify shipping point, type and date to close the supply");
    return undefined;
  }

  function deliver(call: Call): Reply {
    const supply = supplyIn(call);
    const obstacle = obstacleToClosing(supply);
    const outcome = obstacle ? "refused" : call.ignored ? "ignored" : "applied";
    for (const { id } of packedIn(supply)) account.logOrderAct({ order: id, step: "hand-over", outcome });
    if (outcome === "applied") {
      supplies.save({ ...supply, closedMs: account.now() });
      scanLater(supply.id, account.scaled(account.behaviour.scanDelayMs));
    }
    return obstacle ?? { status: 204 };
  }

  function points(call: Call): Reply {
    const { city, officeType } = parseOrRefuse(pointsQuery, call.query, badParameter);
    if (supplies.tasksIn(supplyIn(call)).length === 0)
      return conflict("SupplyHasZeroOrders", "The supply has no tasks");
    const types = officeType.split(",");
    return ok({
      shippingPoints: POINTS.filter((point) => point.city === city && types.includes(point.officeType)),
    });
  }

  function setShipping(call: Call): Reply {
    const { data } = parseOrRefuse(
      z.object({ data: z.array(shippingItem).min(1).max(100) }),
      call.body,
      badBody,
    );
    const results = data.map(({ supplyId, ...shipping }) => {
      const supply = supplies.get(supplyId);
      if (!supply) return { supplyId, error: { code: 404, detail: "NotFound" } };
      if (supply.scannedMs !== undefined)
        return { supplyId, error: { code: 409, detail: "SupplyAlreadyScanned" } };
      if (!POINTS.some(({ id, available }) => available && id === shipping.shippingPointId))
        return { supplyId, error: { code: 400, detail: "IncorrectRequestBody" } };
      if (!call.ignored) supplies.save({ ...supply, shipping });
      return { supplyId, success: true };
    });
    return ok({ results });
  }

  function barcode(call: Call): Reply {
    const { type } = parseOrRefuse(z.object({ type: stickerType }), call.query, badParameter);
    const { id, closedMs } = supplyIn(call);
    if (closedMs === undefined) return conflict("SupplyNotClosed", "The supply is not in delivery");
    return ok({ barcode: id, file: stickerFile(id, type) });
  }

  const group = "orders";
  return {
    "GET /api/v3/offices": { group: "warehouses", run: () => ok([OFFICE]) },
    "GET /api/v3/supplies": { group, run: list },
    "POST /api/v3/supplies": { group, writes: true, run: create },
    "GET /api/v3/supplies/{id}": { group, run: (call) => ok(describe(supplyIn(call))) },
    "PATCH /api/marketplace/v3/supplies/{id}/orders": { group, writes: true, run: add },
    "GET /api/marketplace/v3/supplies/{id}/order-ids": { group, run: orderIds },
    "GET /api/marketplace/v3/fbs/supplies/{id}/shipping-points": { group, run: points },
    "PATCH /api/marketplace/v3/fbs/supplies/shipping-method": { group, writes: true, run: setShipping },
    "PATCH /api/v3/supplies/{id}/deliver": { group, writes: true, run: deliver },
    "GET /api/v3/supplies/{id}/barcode": { group, run: barcode },
  };
}
