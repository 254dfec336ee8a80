// The day's hand-over under FBS, where a warehouse is its own delivery method.
import { z } from "zod";

import { type Call, Refusal } from "../../core/call";
import type { Part } from "../../core/order-book";
import { pdfOf } from "../../core/pdf";
import { iso, SECOND_MS } from "../../core/time";
import { integrationOf, isRfbs, noteProgress, progressOf } from "../progress";
import { badRequest, failure, int64, limitUpTo, type Operations, parseBody } from "../wire";
import { barsOf } from "./bars";
import { applies, type Desk } from "./desk";

const PAPERS_MS = 3 * SECOND_MS;

interface Carriage {
  readonly id: number;
  readonly locationId: number;
  readonly createdMs: number;
  readonly postings: readonly string[];
  readonly status: "new" | "formed" | "closed";
  readonly papersAtMs?: number;
}

const id = int64.transform(Number);
const listRequest = z.object({
  limit: limitUpTo(1000),
  filter: z.object({ delivery_method_id: id.optional() }).prefault({}),
});
const createRequest = z.object({ delivery_method_id: id });
const carriageRequest = z.object({ carriage_id: id }).transform(({ carriage_id }) => carriage_id);
const actRequest = z.object({ id }).transform((request) => request.id);

const dayOf = (timeMs: number): string => iso(timeMs).slice(0, 10);
const logName = (carriageId: number): string => `carriage/${carriageId}`;

export function carriageOperations({ account, act }: Desk): Operations {
  const carriages = account.table<Carriage>("carriages");
  const role = "Posting FBS";

  const postingsAt = (locationId: number): Part[] =>
    [...account.orders.unfinished.range({})].filter(
      (part) => part.locationId === locationId && part.state !== "shipped",
    );
  const uncarried = (locationId: number): Part[] =>
    integrationOf(account, locationId) === "non_integrated"
      ? []
      : postingsAt(locationId).filter(
          (part) => part.state === "packed" && !progressOf(account, part).carriageId,
        );
  const todayAt = (locationId: number): Carriage[] =>
    [...carriages.rows.values()].filter(
      (each) =>
        each.locationId === locationId &&
        (each.status === "new" || dayOf(each.createdMs) === dayOf(account.now())),
    );
  const hasDraft = (locationId: number): boolean =>
    todayAt(locationId).some(({ status }) => status === "new");

  function named(schema: z.ZodType<number>, call: Call): Carriage {
    const carriage = carriages.rows.get(parseBody(schema, call));
    if (!carriage) throw new Refusal(failure(404, "CARRIAGE_NOT_FOUND"));
    return carriage;
  }

  const hasPapers = ({ papersAtMs = Infinity }: Carriage): boolean => account.now() >= papersAtMs;

  function withPapers(call: Call): Carriage {
    const carriage = named(actRequest, call);
    if (!hasPapers(carriage)) throw badRequest("Incorrect_carriage_status");
    return carriage;
  }

  const scanIn = account.agenda.define("scan-in", (carriage: Carriage, atMs) => {
    const parts = carriage.postings.flatMap((posting) => account.orders.part(posting) ?? []);
    const packed = parts.filter(({ state }) => state === "packed");
    if (packed.length > 0) act(atMs).advance(packed, "shipped");
    carriages.put(carriage.id, { ...carriage, status: "closed" });
  });

  function methodOf(locationId: number): object[] {
    const postings = postingsAt(locationId);
    const rows = todayAt(locationId).map((each) => ({
      id: each.id,
      status: each.status,
      postings_count: each.postings.length,
    }));
    if (postings.length === 0 && rows.length === 0) return [];
    const waiting = uncarried(locationId).length;
    const mayCreate = waiting > 0 && !hasDraft(locationId);
    const method = {
      delivery_method_id: locationId,
      warehouse_id: locationId,
      is_rfbs: isRfbs(account, locationId),
      integration_type: integrationOf(account, locationId),
      departure_date: dayOf(account.now()),
      mandatory_postings_count: postings.length,
      mandatory_packaged_count: postings.filter(({ state }) => state === "packed").length,
      optional_packaged_count: 0,
      carriages: mayCreate ? [...rows, { id: 0, status: "", postings_count: waiting }] : rows,
      errors: [],
    };
    return [method];
  }

  return {
    "/v2/carriage/delivery/list": {
      role,
      run(call) {
        const { delivery_method_id: wanted } = parseBody(listRequest, call).filter;
        const locations = account.row.locations.filter((location) => (wanted ?? location.id) === location.id);
        return {
          methods: locations.flatMap((location) => methodOf(location.id)),
          cursor: "",
          has_next: false,
        };
      },
    },

    "/v1/carriage/create": {
      role,
      run(call) {
        const locationId = parseBody(createRequest, call).delivery_method_id;
        const parts = uncarried(locationId);
        const carriageId = account.nextKey();
        const busy = hasDraft(locationId) ? "there_are_incomplete_carriages" : undefined;
        const problem = parts.length === 0 ? "POSTING_NOT_FOUND" : busy;
        if (applies(account, call, { order: logName(carriageId), step: "create-carriage" }, problem)) {
          const postings = parts.map((part) => part.id);
          carriages.put(carriageId, {
            id: carriageId,
            locationId,
            createdMs: account.now(),
            postings,
            status: "new",
          });
          for (const part of parts) noteProgress(account, part, { carriageId });
        }
        return { carriage_id: carriageId };
      },
    },

    "/v1/carriage/approve": {
      role,
      run(call) {
        const draft = named(carriageRequest, call);
        const problem = draft.status === "new" ? undefined : "Incorrect_carriage_status";
        if (applies(account, call, { order: logName(draft.id), step: "approve-carriage" }, problem)) {
          const papersAtMs = account.now() + account.scaled(PAPERS_MS);
          const formed: Carriage = { ...draft, status: "formed", papersAtMs };
          carriages.put(draft.id, formed);
          scanIn(formed, account.scaled(account.behaviour.scanInMs));
        }
        return {};
      },
    },

    "/v1/carriage/get": {
      role,
      run(call) {
        const carriage = named(carriageRequest, call);
        account.logOrderAct({ order: logName(carriage.id), step: "read" });
        return {
          carriage_id: carriage.id,
          status: carriage.status,
          delivery_method_id: carriage.locationId,
          warehouse_id: carriage.locationId,
          created_at: iso(carriage.createdMs),
          has_postings_for_next_carriage: uncarried(carriage.locationId).length > 0,
        };
      },
    },

    "/v2/posting/fbs/act/check-status": {
      role,
      run(call) {
        const carriage = named(actRequest, call);
        if (carriage.status === "new") throw badRequest("Incorrect_carriage_status");
        return {
          result: { status: hasPapers(carriage) ? "ready" : "in_process", added_to_act: carriage.postings },
        };
      },
    },

    "/v2/posting/fbs/act/get-pdf": {
      role,
      fileType: "application/pdf",
      run(call) {
        const carriage = withPapers(call);
        return pdfOf([`Ozon carriage ${carriage.id}: ${carriage.postings.length} postings`], 210, 297);
      },
    },

    "/v2/posting/fbs/act/get-barcode": {
      role,
      fileType: "image/png",
      run: (call) => barsOf(withPapers(call).id),
    },
  };
}
