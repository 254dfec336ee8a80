// A carriage takes every packed posting of one delivery method. It is created, approved and read back, and never trimmed.
import type { HandOverTerms } from "@shelfsync/domain";
import {
  type Attempt,
  clip,
  hasKind,
  jsonInteger,
  lenient,
  listOf,
  type RequestStep,
  unknownError,
  unlessMissing,
  wireId,
  type WriteStep,
} from "@shelfsync/ports";
import { z } from "zod";

import { type Api, numericId, pagedSchema, pages } from "../api";
import { STATES } from "../states";
import { waiting, write } from "./steps";

/** The id of a row that says that a carriage can be created. */
const POSSIBLE = "0";

const methodSchema = z.object({
  delivery_method_id: numericId,
  warehouse_id: wireId,
  is_rfbs: lenient(z.boolean()),
  mandatory_packaged_count: lenient(z.int()),
  optional_packaged_count: lenient(z.int()),
  carriages: z.array(z.object({ id: wireId.default(POSSIBLE), status: lenient(z.string()) })).nullish(),
  errors: listOf(z.object({ code: z.string(), description: lenient(z.string()) })),
});
const methodsSchema = pagedSchema.extend({ methods: listOf(methodSchema) });
const createdSchema = z.object({ carriage_id: numericId });
const carriageSchema = z.object({ status: z.string() });

const memoSchema = z.object({
  /** The carriages that were there before this request. A method gets one more at most. */
  before: z.array(z.string()),
  /** Those that this request closes. The list is only of today's. */
  ours: z.array(z.string()),
  /** By method, the carriage that the latest reply named. */
  created: z.record(z.string(), z.string()),
  /** Methods that turned out to have nothing packed. */
  empty: z.array(z.string()),
});

type Method = z.infer<typeof methodSchema>;
type Memo = z.infer<typeof memoSchema>;

const stageOf = (status = "") => STATES.carriage.get(status.toLowerCase());
const carriagesOf = (method: Method) => (method.carriages ?? []).filter(({ id }) => id !== POSSIBLE);
const hasPacked = ({ mandatory_packaged_count: due, optional_packaged_count: early }: Method): boolean =>
  due === undefined || due + (early ?? 0) > 0;

const failure = (id: string, status: string | undefined) => ({
  code: "carriage-failed",
  message: `Carriage ${id} is in the state ${status}. Check the portal.`,
});
const forming = (id: string, status: string | undefined, memo: Memo): RequestStep =>
  waiting("forming", `Carriage ${id} is in the state ${clip(status ?? "unknown")}`, 10_000, memo);

export async function readMethods(api: Api, location: string | undefined): Promise<Method[]> {
  const all: Method[] = [];
  for await (const { methods } of pages(api, "/v2/carriage/delivery/list", { limit: 100 }, methodsSchema)) {
    if (methods.unreadable[0])
      throw unknownError("unreadable-reply", `Unreadable delivery method (${methods.unreadable[0].problem})`);
    all.push(...methods.items);
  }
  return all.filter((method) => (location ?? method.warehouse_id) === method.warehouse_id);
}

function create(api: Api, methodId: string, memo: Memo): WriteStep {
  return {
    status: "write",
    name: `create/${methodId}`,
    memo,
    async send(send) {
      try {
        const body = { delivery_method_id: jsonInteger(methodId) };
        const { carriage_id: id } = await api.post("/v1/carriage/create", body, createdSchema, send);
        return { memo: { ...memo, ours: [...memo.ours, id], created: { ...memo.created, [methodId]: id } } };
      } catch (error) {
        if (!hasKind(error, "refused") || !error.message.includes("POSTING_NOT_FOUND")) throw error;
        return { memo: { ...memo, empty: [...memo.empty, methodId] } };
      }
    },
  };
}

/** Why a method's packed postings are in no closed carriage, if it takes carriages at all. */
function obstacleAt(method: Method, isEmpty: boolean): { code: string; message: string } | undefined {
  const carriages = carriagesOf(method);
  if (carriages.some(({ status }) => stageOf(status) === "closed")) return undefined;
  const prefix = `Ozon allows no carriage at warehouse ${method.warehouse_id}`;
  const errors = method.errors.items;
  const error = errors.find(({ code }) => !["no_postings", "non_carriageable"].includes(code));
  if (error && !isEmpty)
    return { code: clip(error.code), message: `${prefix}: ${clip(error.description ?? error.code)}` };
  const failed = carriages.find(({ status }) => stageOf(status) === "failed");
  if (failed) return failure(failed.id, failed.status);
  if (isEmpty || errors.length > 0 || method.is_rfbs || method.mandatory_packaged_count === undefined)
    return undefined;
  return { code: "no-carriage", message: `${prefix}, though postings are packed there. Check the portal.` };
}

export async function handOver(api: Api, terms: HandOverTerms, attempt: Attempt): Promise<RequestStep> {
  const methods = await readMethods(api, terms.location);
  const today = methods.flatMap(carriagesOf);
  const saved = memoSchema.safeParse(attempt.memo).data ?? {
    before: today.map(({ id }) => id),
    ours: [],
    created: {},
    empty: [],
  };
  const isNew = ({ id }: { id: string }): boolean => !saved.before.includes(id);
  const toClose = today.filter((each) => isNew(each) || stageOf(each.status) === "draft").map(({ id }) => id);
  const memo = { ...saved, ours: [...new Set([...saved.ours, ...toClose])] };

  const closed: string[] = [];
  for (const id of memo.ours) {
    const body = { carriage_id: jsonInteger(id) };
    const { status } = (await api.post("/v1/carriage/get", body, carriageSchema).catch(unlessMissing)) ?? {};
    // A reply named it, and it is not there, or not yet.
    if (status === undefined && !toClose.includes(id)) continue;
    const stage = stageOf(status);
    if (stage === "draft") return { ...write(api, `approve/${id}`, "/v1/carriage/approve", body), memo };
    if (stage === "failed") return { status: "refused", ...failure(id, status) };
    if (!stage) return forming(id, status, memo);
    closed.push(id);
  }

  const isEmpty = (method: Method): boolean => memo.empty.includes(method.delivery_method_id);
  const served = methods.filter(
    (method) =>
      carriagesOf(method).some(isNew) || closed.includes(memo.created[method.delivery_method_id] ?? ""),
  );
  const unserved = methods.filter((method) => hasPacked(method) && !served.includes(method));
  const next = unserved.find(
    (method) => !isEmpty(method) && method.carriages?.some(({ id }) => id === POSSIBLE),
  );
  if (next) return create(api, next.delivery_method_id, memo);

  const [, unseen] =
    Object.entries(memo.created).find(
      ([methodId, id]) =>
        !closed.includes(id) && !served.some((method) => method.delivery_method_id === methodId),
    ) ?? [];
  if (unseen)
    return waiting("unconfirmed", `Ozon does not show the new carriage ${unseen} yet`, 10_000, memo);
  const earlier = today.find(({ id, status }) => !stageOf(status) && !closed.includes(id));
  if (earlier) return forming(earlier.id, earlier.status, { ...memo, ours: [...memo.ours, earlier.id] });

  const [notice] = unserved
    .filter((method) => !carriagesOf(method).some(({ id }) => closed.includes(id)))
    .flatMap((method) => obstacleAt(method, isEmpty(method)) ?? []);
  if (closed.length > 0) {
    const unused = terms.dropOffPoint
      ? {
          code: "drop-off-point-ignored",
          message: "Ozon takes the drop-off point from the warehouse's settings",
        }
      : undefined;
    return { status: "done", handOverIds: closed, ...(notice ?? unused) };
  }
  if (notice) return { status: "refused", ...notice };
  return {
    status: "done",
    code: "nothing-to-hand-over",
    message: "No packed posting waits for a carriage",
    handOverIds: today.filter(({ status }) => stageOf(status) === "closed").map(({ id }) => id),
  };
}
