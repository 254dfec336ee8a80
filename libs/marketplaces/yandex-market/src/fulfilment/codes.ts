// Marking codes: which an order lacks, and what Yandex's check of them has found.
import type { ShipTerms } from "@shelfsync/domain";
import { clip, lenient, refusedError, type RequestStep } from "@shelfsync/ports";
import { sumBy } from "es-toolkit";
import { z } from "zod";

import { type Api, numericId, resultOf } from "../api";
import { requiredCodeTypes } from "../handling";
import { LIMITS } from "../limits";
import { openUnits } from "../order";
import { type FullItem, type FullOrder, type Instance, orderPath, refused } from "./steps";

const CHECK_INTERVAL_MS = 15_000;
const FIELDS = ["cis", "uin", "rnpt", "gtd"] as const;
const NO_CODES = { cis: undefined, uin: undefined, rnpt: undefined, gtd: undefined, countryCode: undefined };

type Field = (typeof FIELDS)[number];
export type CodesByItem = ReadonlyMap<string, Instance[]>;

const fieldNamed = (type: string): Field | undefined =>
  FIELDS.find((field) => field === type.replace("_OPTIONAL", "").toLowerCase());

/** A request has one code for each unit, so it cannot serve goods that need several kinds. */
function fieldOf(item: FullItem): Field | undefined {
  const required = requiredCodeTypes(item);
  const [type, ...others] = required.length > 0 ? required : (item.requiredInstanceTypes ?? []);
  return type === undefined || others.length > 0 ? undefined : fieldNamed(type);
}

export const heldCodes = ({ instances }: FullItem): Instance[] =>
  (instances ?? []).map(({ cisFull, ...rest }) => ({ ...rest, cis: cisFull ?? rest.cis }));

const withoutSeparators = (code: string): string => code.replaceAll("\u001d", "");

/** Yandex may show a CIS without its cryptographic tail. */
const holds = ({ instances }: FullItem, field: Field, code: string): boolean =>
  (instances ?? []).some((held) => {
    if (field !== "cis") return held[field] === code;
    if (held.cisFull) return withoutSeparators(held.cisFull) === withoutSeparators(code);
    return held.cis ? withoutSeparators(code).startsWith(withoutSeparators(held.cis)) : false;
  });

function requireHeld(item: FullItem): void {
  const lacking = requiredCodeTypes(item).filter((type) => {
    const field = fieldNamed(type);
    return heldCodes(item).filter((held) => !field || held[field]).length < openUnits(item);
  });
  if (lacking.length === 0) return;
  const advice = fieldOf(item) ? "Give one for each unit." : "Enter them in the portal, and ship it again.";
  const needs = `${clip(item.offerId)} needs marking codes (${clip(lacking.join(", "))})`;
  throw refusedError("marking-codes-needed", `${needs}. ${advice}`);
}

/** The given codes that Yandex does not hold yet. Throws a refusal if any unit would be left without its code. */
export function newCodes(order: FullOrder, { markingCodes = {} }: ShipTerms): CodesByItem {
  const given = new Map(Object.entries(markingCodes));
  const lines = Map.groupBy(order.items, (item) => item.offerId);
  const stray = given.keys().find((lineId) => !lines.has(lineId));
  if (stray !== undefined) throw refusedError("unknown-line", `The order has no line ${clip(stray)}`);

  const fresh = new Map<string, Instance[]>();
  for (const [lineId, items] of lines) {
    const codes = [...new Set(given.get(lineId))];
    const units = sumBy(items, (item) => (fieldOf(item) ? openUnits(item) : 0));
    if (given.has(lineId) && units > 0 && codes.length !== units) {
      const message = `${clip(lineId)} needs ${units} different marking codes, not ${codes.length}`;
      throw refusedError("marking-codes-needed", message);
    }
    for (const item of items) {
      const field = fieldOf(item);
      const own = field ? codes.splice(0, openUnits(item)) : [];
      if (!field || own.length === 0) requireHeld(item);
      else if (!own.every((code) => holds(item, field, code))) {
        const instances = own.map((code) => ({ ...NO_CODES, [field]: code }));
        fresh.set(item.id, instances);
      }
    }
  }
  return fresh;
}

export const hasUnusedCodes = ({ items }: FullOrder, { markingCodes = {} }: ShipTerms): boolean =>
  Object.keys(markingCodes).some((lineId) => !items.some((item) => item.offerId === lineId && fieldOf(item)));

const checks = z.array(z.object({ status: z.string(), substatus: lenient(z.string()) })).nullish();
const checksSchema = resultOf(
  z.object({ items: z.array(z.object({ id: numericId, cis: checks, uin: checks })).nullish() }),
);

/** Nothing once the codes have passed, or if there are none that Yandex checks. */
export async function awaitCodeChecks(api: Api, order: FullOrder): Promise<RequestStep | undefined> {
  const checked = order.items.filter(
    (item) => openUnits(item) > 0 && heldCodes(item).some(({ cis, uin }) => cis ?? uin),
  );
  if (checked.length === 0) return undefined;
  const path = `${orderPath(order)}/identifiers/status`;
  const reply = await api.call({ path, limit: LIMITS.codeChecks, schema: checksSchema });

  let isPending = false;
  for (const item of checked) {
    const entry = reply.items?.find(({ id }) => id === item.id);
    const results = [...(entry?.cis ?? []), ...(entry?.uin ?? [])];
    const bad = results.find(({ status }) => status === "INVALID" || status === "FAILED");
    if (bad) {
      const why = clip(bad.substatus ?? bad.status);
      const message = `A marking code of ${clip(item.offerId)} did not pass the check (${why}). Give another.`;
      return refused("marking-code-refused", message);
    }
    // An optional code may never be checked.
    isPending ||=
      requiredCodeTypes(item).length > 0
        ? results.length === 0 || results.some(({ status }) => status !== "OK")
        : results.some(({ status }) => status === "IN_PROGRESS");
  }
  if (!isPending) return undefined;
  const message = "Yandex Market is checking the marking codes";
  return { status: "waiting", code: "checking-codes", message, retryInMs: CHECK_INTERVAL_MS };
}
