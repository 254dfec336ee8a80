// Ozon's "ship" is packing. It answers 200 at once, and the posting shows the outcome later.
import { z } from "zod";

import type { Call } from "../../core/call";
import { type Part, type Units, unitsOf } from "../../core/order-book";
import { SECOND_MS } from "../../core/time";
import { orderNumberOf, statusOf } from "../posting-shapes";
import { integrationOf, noteProgress, progressOf } from "../progress";
import { int64, offerWithSku, type Operations, parseBody } from "../wire";
import { admits, type Desk, requirePart } from "./desk";
import { checkOf, exemplarsOf, saveExemplars } from "./exemplars";

const PACKING_MS = SECOND_MS;

const product = z.object({ product_id: int64, quantity: z.int().positive() });
const shipRequest = z.object({
  posting_number: z.string(),
  packages: z.array(z.object({ products: z.array(product).min(1) })).min(1),
});
const partRequest = z.object({
  posting_number: z.string(),
  products: z.array(product.extend({ exemplarsIds: z.array(int64).default([]) })).min(1),
});

interface Job {
  readonly order: string;
  readonly step: "pack" | "pack-part";
  readonly packages: Units[][];
  /** Of a part. */
  readonly exemplarIds?: number[];
}

const count = (units: readonly Units[]): number => units.reduce((sum, { quantity }) => sum + quantity, 0);

export function packingOperations({ account, act }: Desk): Operations {
  const unitsIn = (products: z.infer<typeof product>[]): Units[] =>
    products.map(({ product_id, quantity }) => ({
      sku: offerWithSku(account, product_id)?.sku ?? "",
      quantity,
    }));

  function problemOf(part: Part, { step, packages, exemplarIds }: Job): string | undefined {
    if (part.state === "cancelled") return "POSTING_ALREADY_CANCELLED";
    if (part.state !== "new") return "POSTING_ALREADY_SHIPPED";
    if (statusOf(account, part) !== "awaiting_packaging") return "HAS_INCORRECT_STATUS";
    const units = packages.flat();
    const isTooMany = units.some(
      ({ sku }) => count(units.filter((each) => each.sku === sku)) > unitsOf([part], sku),
    );
    if (isTooMany || (step === "pack" && count(units) < count(part.lines)))
      return "HAS_INCORRECT_PRODUCT_QUANTITY";
    const { needs = [] } = progressOf(account, part);
    if (needs.includes("cutoff")) return "TRANSITION_IS_NOT_POSSIBLE";
    const passed = (part.marked ? exemplarsOf(account, part) : []).filter(
      (exemplar) => checkOf(account, exemplar) === "passed" && (exemplarIds?.includes(exemplar.id) ?? true),
    );
    const lacksMarks = part.marked && passed.length < count(units);
    return lacksMarks || needs.length > 0 ? "EXEMPLAR_INFO_NOT_FILLED_COMPLETELY" : undefined;
  }

  /** Gives the posting that has these units, and the one that has the rest. */
  function splitOff(part: Part, units: Units[], job: Job, atMs: number): [taken: Part, rest: Part] {
    const exemplars = part.marked ? exemplarsOf(account, part) : undefined;
    act(atMs).split([part], units);
    const [sibling = part, taken = part] = account.orders.partsOf(part.orderId).slice(-2);
    const rest = part.state === "cancelled" ? sibling : part;
    if (exemplars && job.exemplarIds) {
      const sides = Object.groupBy(exemplars, ({ id }) => (job.exemplarIds?.includes(id) ? "taken" : "rest"));
      saveExemplars(account, taken, sides.taken ?? []);
      saveExemplars(account, rest, sides.rest ?? []);
    }
    return [taken, rest];
  }

  const finish = account.agenda.define("packing", (job: Job, atMs) => {
    const { order, step, packages } = job;
    const part = requirePart(account, order);
    const { failuresLeft = 0 } = progressOf(account, part);
    const fails = failuresLeft > 0 || problemOf(part, job) !== undefined;
    noteProgress(account, part, {
      packing: fails ? "failed" : undefined,
      failuresLeft: Math.max(0, failuresLeft - 1),
    });
    if (fails) {
      account.logOrderAct({ order, step, outcome: "refused" });
      return;
    }
    const units = count(packages.flat());
    const staysUnpacked = units < count(part.lines) && account.behaviour.splitOffPart === "unpacked";
    let rest = part;
    for (const contents of packages) {
      let parcel = rest;
      if (count(contents) < count(rest.lines)) [parcel, rest] = splitOff(rest, contents, job, atMs);
      if (!staysUnpacked) act(atMs).advance([parcel], "packed");
    }
    const isShipment = !staysUnpacked && integrationOf(account, part.locationId) !== "non_integrated";
    account.logOrderAct({ order, step, outcome: "applied", shippedUnits: isShipment ? units : undefined });
  });

  /** A part that is sent again while the first is under way is split off again. */
  function start(call: Call, job: Job): Part {
    const part = requirePart(account, job.order);
    if (admits(account, call, { order: job.order, step: job.step }, problemOf(part, job))) {
      noteProgress(account, part, { packing: "in-process" });
      finish(job, account.scaled(PACKING_MS));
    }
    return part;
  }

  return {
    "/v4/posting/fbs/ship": {
      role: "Posting FBS",
      run(call) {
        const { posting_number: order, packages } = parseBody(shipRequest, call);
        start(call, { order, step: "pack", packages: packages.map(({ products }) => unitsIn(products)) });
        return { result: [order] };
      },
    },

    "/v4/posting/fbs/ship/package": {
      role: "Posting FBS",
      run(call) {
        const { posting_number: order, products } = parseBody(partRequest, call);
        const exemplarIds = products.flatMap(({ exemplarsIds }) => exemplarsIds.map(Number));
        const units = unitsIn(products);
        const part = start(call, { order, step: "pack-part", packages: [units], exemplarIds });
        const born = account.behaviour.split === "keep-parent" ? 1 : 2;
        const ordinal = account.orders.partsOf(part.orderId).length + born;
        return {
          result: count(units) < count(part.lines) ? `${orderNumberOf(part.orderKey)}-${ordinal}` : order,
        };
      },
    },
  };
}
