// Marking codes. Each unit is an exemplar, and a set of them is checked some time after it is sent.
import { z } from "zod";

import type { Part } from "../../core/order-book";
import { SECOND_MS } from "../../core/time";
import { progressOf } from "../progress";
import type { OzonAccount } from "../settings";
import { int64, offerWithSku, type Operations, parseBody, skuOf } from "../wire";
import { applies, type Desk, requirePart } from "./desk";

const CHECK_MS = 3 * SECOND_MS;
/** A GS1 code begins with the product's GTIN, and goes on with a serial number. */
const VALID_MARK = /^01\d{14}21./;

export interface Exemplar {
  readonly id: number;
  readonly sku: string;
  readonly mark?: string;
  readonly checkedAtMs?: number;
}

const postingRequest = z.object({ posting_number: z.string() });
const markRequest = z.object({ mark: z.string(), mark_type: z.string() });
const setRequest = postingRequest.extend({
  products: z.array(
    z.object({
      product_id: int64,
      exemplars: z.array(z.object({ exemplar_id: int64, marks: z.array(markRequest).default([]) })),
    }),
  ),
});

export const saveExemplars = (account: OzonAccount, part: Part, exemplars: Exemplar[]): void =>
  account.table<Exemplar[]>("exemplars").put(part.id, exemplars);

/** One for each unit that the posting has now. */
export function exemplarsOf(account: OzonAccount, part: Part): Exemplar[] {
  const stored = account.table<Exemplar[]>("exemplars").rows.get(part.id) ?? [];
  const exemplars = part.lines.flatMap(({ sku, quantity }) => {
    const known = stored.filter((exemplar) => exemplar.sku === sku);
    return Array.from({ length: quantity }, (_, unit) => known[unit] ?? { id: account.nextKey(), sku });
  });
  saveExemplars(account, part, exemplars);
  return exemplars;
}

export function checkOf(account: OzonAccount, { mark, checkedAtMs = 0 }: Exemplar): string | undefined {
  if (mark === undefined) return undefined;
  if (account.now() < checkedAtMs) return "processing";
  return VALID_MARK.test(mark) ? "passed" : "failed";
}

function statusOf(account: OzonAccount, part: Part, exemplars: Exemplar[]): string {
  if (part.state !== "new") return "update_not_available";
  const checks = exemplars.map((exemplar) => checkOf(account, exemplar));
  if (checks.includes("processing")) return "validation_in_process";
  const lacksMarks = part.marked && checks.some((check) => check !== "passed");
  const lacksCustoms = progressOf(account, part).needs?.includes("gtd");
  return lacksMarks || lacksCustoms ? "ship_not_available" : "ship_available";
}

export function exemplarOperations({ account }: Desk): Operations {
  const productsOf = (part: Part, exemplars: Exemplar[], check?: (exemplar: Exemplar) => object) =>
    part.lines.map((line) => ({
      product_id: skuOf(account, account.offers.require(line.sku)),
      exemplars: exemplars
        .filter(({ sku }) => sku === line.sku)
        .map((exemplar) => ({
          exemplar_id: exemplar.id,
          marks: exemplar.mark
            ? [{ mark: exemplar.mark, mark_type: "mandatory_mark", ...check?.(exemplar) }]
            : [],
        })),
    }));

  return {
    "/v6/fbs/posting/product/exemplar/create-or-get": {
      role: "Posting FBS",
      run(call) {
        const part = requirePart(account, parseBody(postingRequest, call).posting_number);
        const products = productsOf(part, exemplarsOf(account, part)).map((product) => ({
          ...product,
          quantity: product.exemplars.length,
          is_mandatory_mark_needed: part.marked === true,
          is_mandatory_mark_possible: false,
        }));
        return { posting_number: part.id, multi_box_qty: 1, products };
      },
    },

    "/v6/fbs/posting/product/exemplar/set": {
      role: "Posting FBS",
      run(call) {
        const request = parseBody(setRequest, call);
        const part = requirePart(account, request.posting_number);
        const known = exemplarsOf(account, part);
        const given = request.products.flatMap(({ product_id, exemplars }) =>
          exemplars.map(({ exemplar_id, marks }) => ({
            id: Number(exemplar_id),
            sku: offerWithSku(account, product_id)?.sku,
            mark: marks.find((each) => each.mark_type === "mandatory_mark")?.mark,
          })),
        );
        const stray = given.find(({ id, sku }) => !known.some((each) => each.id === id && each.sku === sku));
        const problem =
          part.state === "new"
            ? stray && `EXEMPLAR_ID ${stray.id} does not belong to product`
            : "POSTING_ALREADY_SHIPPED";
        if (applies(account, call, { order: part.id, step: "marking-codes" }, problem)) {
          const checkedAtMs = account.now() + account.scaled(CHECK_MS);
          // A set replaces the last one, so an exemplar that it leaves out loses its code.
          const markOf = (id: number) => given.find((each) => each.id === id)?.mark;
          const exemplars = known.map(({ id, sku }) => ({ id, sku, mark: markOf(id), checkedAtMs }));
          saveExemplars(account, part, exemplars);
        }
        return {};
      },
    },

    "/v5/fbs/posting/product/exemplar/status": {
      role: "Posting FBS",
      run(call) {
        const part = requirePart(account, parseBody(postingRequest, call).posting_number);
        const exemplars = exemplarsOf(account, part);
        const products = productsOf(part, exemplars, (exemplar) => {
          const check = checkOf(account, exemplar);
          return { check_status: check, error_codes: check === "failed" ? ["MANDATORY_MARK_INVALID"] : [] };
        });
        return { posting_number: part.id, status: statusOf(account, part, exemplars), products };
      },
    },
  };
}
