import type { OrderSnapshot } from "@shelfsync/domain";
import { isNumericId, type Labels, type Printable, Unreadable, VendorError } from "@shelfsync/ports";

import type { Api } from "../api";
import { LIMITS, MAX_IN_FLIGHT } from "../limits";
import { ordersWithIds, withRanges } from "../order-queries";
import { withPatience } from "./patience";
import { shipmentPath } from "./shipments";
import { orderPath, refuseMissingScope } from "./steps";

/** 58 by 40 mm. */
const LABEL_FORMAT = "A9_HORIZONTALLY";

async function readPdf(api: Api, request: Parameters<Api["pdf"]>[0]): Promise<Printable> {
  return { type: "pdf", bytes: await api.pdf(request).catch(refuseMissingScope) };
}

/** Each order takes a request, under its shop's id, which only the order list tells. */
export const readLabels = (api: Api, orders: readonly OrderSnapshot[]): Promise<Labels> =>
  withPatience(async (inTime) => {
    const wanted = withRanges(orders.filter(({ orderId }) => isNumericId(orderId)));
    const shops = new Map<string, string | undefined>();
    for (const { order } of await inTime(ordersWithIds(api, wanted)))
      if (!(order instanceof Unreadable)) shops.set(order.orderId, order.campaignId);

    const results = new Map<string, Printable | VendorError>();
    // Once the failure is not of one order, asking for the others would not help.
    let stop: VendorError | undefined;
    const queue = orders.values();
    async function work(): Promise<void> {
      for (const { orderId } of queue) {
        const campaignId = shops.get(orderId);
        if (campaignId === undefined) continue;
        const path = `${orderPath({ campaignId, orderId })}/delivery/labels`;
        const request = { path, query: { format: LABEL_FORMAT }, limit: LIMITS.labels };
        try {
          results.set(orderId, stop ?? (await inTime(readPdf(api, request))));
        } catch (error) {
          if (!(error instanceof VendorError)) throw error;
          results.set(orderId, error);
          const isGeneral = error.kind === "account" || error.kind === "throttled";
          if (isGeneral || error.code === "timed-out" || error.code === "missing-scope") stop = error;
        }
      }
    }
    await Promise.all(Array.from({ length: MAX_IN_FLIGHT }, work));

    const unlisted = new VendorError("refused", "unknown-order", "Yandex Market does not list the order");
    const files: Printable[] = [];
    const missing: Labels["missing"][number][] = [];
    for (const { orderId } of orders) {
      const result = results.get(orderId) ?? unlisted;
      if (result instanceof VendorError)
        missing.push({ orderId, code: result.code, message: result.message });
      else files.push(result);
    }
    return { files, missing };
  });

/** Never `reception-transfer-act`, which would also confirm the next shipment. */
export const readActs = (api: Api, handOverIds: readonly string[]): Promise<Printable[]> =>
  withPatience((inTime) => {
    const paths = handOverIds.map((id) => `${shipmentPath(id)}/act`);
    return inTime(Promise.all(paths.map((path) => readPdf(api, { path, limit: LIMITS.acts }))));
  });
