import {
  type Cue,
  lenient,
  type Notifications,
  parseVendorJson,
  type Push,
  type PushAnswer,
  wireId,
} from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "../api";
import { isSigned, refreshKeys } from "./keys";
import { subscribe } from "./subscribe";

const messageSchema = z.object({ event: z.object({ resource: z.string(), resourceId: lenient(wireId) }) });

/** The header is `keyId=0, algorithm="rsa-sha256", signature=BASE64`. */
const fieldOf = (header: string, name: string): string | undefined =>
  new RegExp(`(?:^|[, ])${name}="?([^", ]+)`).exec(header)?.[1];

function cueOf(body: Uint8Array): Cue | undefined {
  const event = messageSchema.safeParse(parseVendorJson(Buffer.from(body).toString())).data?.event;
  if (event?.resource === "ORDER")
    return { orderIds: event.resourceId === undefined ? [] : [event.resourceId] };
  // It names a shipment, and not its order.
  return event?.resource === "SHIPMENT" ? { orderIds: [] } : undefined;
}

async function receive(api: Api, { headers, body }: Push): Promise<PushAnswer> {
  const header = headers.signature ?? "";
  const [keyId, signature] = [fieldOf(header, "keyId"), fieldOf(header, "signature")];
  if (keyId === undefined || signature === undefined) return { status: 401 };
  const signed = await isSigned(api, keyId, body, Buffer.from(signature, "base64"));
  // It may be bol's newest key, and ten errors would end the subscription. The next poll finds the order.
  if (signed === undefined) return { status: 202 };
  if (!signed) return { status: 401 };
  return { status: 200, cue: cueOf(body) };
}

export const createNotifications = (api: Api): Notifications => ({
  receive: (push) => receive(api, push),
  async subscribe(url, send) {
    // So that the first notification need not wait for them.
    await refreshKeys(api);
    await subscribe(api, url, send);
  },
});
