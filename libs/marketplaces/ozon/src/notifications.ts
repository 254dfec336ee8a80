// Ozon signs nothing, so only the secret URL keeps strangers out. It suspends a URL that answers badly too often.
import {
  jsonInteger,
  lenient,
  listOf,
  type Notifications,
  parseVendorJson,
  type Push,
  type PushAnswer,
  type Send,
  unknownError,
} from "@shelfsync/ports";
import { z } from "zod";

import { type Api, numericId } from "./api";

const TYPES = [
  "TYPE_NEW_POSTING",
  "TYPE_POSTING_CANCELLED",
  "TYPE_STATE_CHANGED",
  "TYPE_CUTOFF_DATE_CHANGED",
];

const pushSchema = z.object({
  message_type: z.string(),
  posting_number: lenient(
    z
      .string()
      .max(64)
      .regex(/^\d+(-\d+)+$/),
  ),
});
const listSchema = z.object({
  urls: listOf(z.object({ id: numericId, url: z.string(), enable: lenient(z.boolean()) })),
});

function receive({ body, now }: Push): PushAnswer {
  const push = pushSchema.safeParse(parseVendorJson(new TextDecoder().decode(body))).data;
  if (!push) {
    const error = {
      code: "ERROR_PARAMETER_VALUE_MISSED",
      message: "The body is not JSON with a message_type",
      details: null,
    };
    return { status: 400, body: { error } };
  }
  if (push.message_type === "TYPE_PING")
    return { status: 200, body: { version: "1", name: "Shelfsync", time: now.toISOString() } };
  const orderIds = push.posting_number ? [push.posting_number] : [];
  return {
    status: 200,
    body: { result: true },
    cue: TYPES.includes(push.message_type) ? { orderIds } : undefined,
  };
}

/** Our URLs for one account differ only in their last segment, which is the secret. */
const withoutSecret = (url: string): string => url.slice(0, url.lastIndexOf("/"));

async function subscribe(api: Api, url: string, send: Send): Promise<void> {
  const change = (verb: string, body: object) =>
    api.post(`/v1/notification/${verb}`, body, z.object({}), send);
  async function readOurs() {
    const { urls } = await api.post("/v1/notification/list", {}, listSchema);
    return urls.items.filter((each) => withoutSecret(each.url) === withoutSecret(url));
  }

  const ours = await readOurs();
  const kept = ours.find((each) => each.url === url) ?? ours[0];
  if (kept) {
    const id = jsonInteger(kept.id);
    await change("update", { id, url: kept.url === url ? undefined : url, types: TYPES });
    if (!kept.enable) await change("enable", { id, enabled: true });
  } else await change("set", { url, types: TYPES });
  for (const { id } of ours.filter((each) => each !== kept)) await change("delete", { id: jsonInteger(id) });

  if (!(await readOurs()).some((each) => each.url === url && each.enable))
    throw unknownError(
      "not-subscribed",
      "Ozon does not show the URL as enabled. Check that it can be reached.",
    );
}

export const createNotifications = (api: Api): Notifications => ({
  receive: (push) => Promise.resolve(receive(push)),
  subscribe: (url, send) => subscribe(api, url, send),
});
