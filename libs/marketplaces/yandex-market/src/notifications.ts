// Yandex signs nothing, and no call subscribes: the seller enters the account's secret URL in the portal.
import { isNumericId, lenient, type Notifications, parseVendorJson, wireId } from "@shelfsync/ports";
import { z } from "zod";

const pushSchema = z.object({
  notificationType: z.string(),
  orderId: lenient(wireId.refine(isNumericId)),
});

export const notifications = (): Notifications => ({
  receive({ body, now }) {
    const push = pushSchema.safeParse(parseVendorJson(new TextDecoder().decode(body))).data;
    if (!push) {
      const error = { type: "WRONG_EVENT_FORMAT", message: "Expected JSON with a notificationType" };
      return Promise.resolve({ status: 400, body: { error } });
    }
    // PING, and types that we do not know, get the same answer. Any other would have Yandex retry or switch us off.
    const answer = { status: 200, body: { name: "Shelfsync", version: "1", time: now.toISOString() } };
    if (!/^ORDER_(?!RETURN_)/.test(push.notificationType)) return Promise.resolve(answer);
    return Promise.resolve({
      ...answer,
      cue: { orderIds: push.orderId === undefined ? [] : [push.orderId] },
    });
  },
});
