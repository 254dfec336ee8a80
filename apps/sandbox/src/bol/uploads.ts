// Content takes two steps: a process that takes the upload in, and then a report on each attribute and photo.
import { z } from "zod";

import { type Call, ok, type Reply } from "../core/call";
import type { Table } from "../core/store";
import { DAY_MS, iso, SECOND_MS } from "../core/time";
import type { Listings } from "./listings";
import type { Processes } from "./processes";
import { faultOf, language, type Products } from "./products";
import { attribute, type BolAccount, type Switches } from "./settings";
import { invalid, keyIn, notFound, parse, type Route, uuidOf } from "./wire";

const KEPT_MS = DAY_MS;

const uploadRequest = z.object({
  language,
  attributes: z.array(attribute).min(1).max(150),
  assets: z
    .array(z.object({ url: z.string(), labels: z.array(z.string()).min(1).max(2) }))
    .max(30)
    .default([]),
});

interface Upload extends z.infer<typeof uploadRequest> {
  readonly key: number;
  readonly ean: string;
  readonly fate: Switches["processFate"];
  readonly createdMs: number;
  readonly processedMs: number;
  readonly ignored: boolean;
  /** Set once it is judged: the `subStatus` of each declined attribute or photo. */
  declined?: [name: string, subStatus: string][];
}

export function uploadRoutes(
  account: BolAccount,
  listings: Listings,
  products: Products,
  processes: Processes,
): Route[] {
  const uploads: Table<Upload> = account.table("uploads");
  const forget = account.agenda.define("forget-upload", (key: number) => uploads.delete(key));
  const judge = account.agenda.define("judge-upload", (key: number) => {
    const upload = uploads.rows.get(key);
    if (!upload) return;
    const offer = account.offers.byBarcode.get(upload.ean);
    const declined = new Map(Object.entries(offer ? listings.of(offer).declines : {}));
    for (const each of upload.attributes) {
      const fault = offer ? faultOf(each) : "MATCH_TO_PRODUCT_FAILED";
      if (fault) declined.set(each.id, fault);
    }
    uploads.put(key, { ...upload, declined: [...declined] });
    if (upload.ignored || !offer) return;
    const attributes = upload.attributes.filter(({ id }) => !declined.has(id));
    const photos = upload.assets.map(({ url }) => url).filter((url) => !declined.has(url));
    products.update(upload.ean, upload.language, attributes, photos);
  });

  function processOf({ key, ean, fate, createdMs, processedMs }: Upload): object {
    const status = account.now() < processedMs ? "PENDING" : fate;
    return {
      processStatusId: uuidOf(key),
      entityId: account.behaviour.entityIdIsUploadId ? uuidOf(key) : ean,
      eventType: "CREATE_PRODUCT_CONTENT",
      description: `Create product content for ${ean}.`,
      status,
      errorMessage: status === "FAILURE" ? "The content could not be taken in." : undefined,
      createTimestamp: iso(createdMs),
      links: [],
    };
  }

  function accept(call: Call): Reply {
    const { behaviour, row, now } = account;
    const request = parse(uploadRequest, call.body);
    const ean = request.attributes.find(({ id }) => id === "EAN")?.values[0]?.value;
    if (ean === undefined) throw invalid("attributes", "One attribute must be the EAN");
    const processMs = behaviour.processMs / row.speed;
    const judgedInMs = processMs + behaviour.reportMs / row.speed + row.applyDelayMs;
    const upload = {
      ...request,
      attributes: request.attributes.filter(({ id }) => !behaviour.unknownAttributes.includes(id)),
      key: account.nextKey(),
      ean,
      fate: behaviour.processFate,
      createdMs: now(),
      processedMs: now() + processMs,
      ignored: call.ignored,
    };
    uploads.put(upload.key, upload);
    if (upload.fate === "SUCCESS") judge(upload.key, judgedInMs);
    forget(upload.key, judgedInMs + KEPT_MS / row.speed);
    return { status: 202, body: processOf(upload) };
  }

  function report(_call: Call, uploadId: string): Reply {
    const upload = uploads.rows.get(keyIn(uploadId));
    if (upload?.fate !== "SUCCESS" || account.now() < upload.processedMs)
      throw notFound(`Upload ${uploadId}`);
    const declined = upload.declined && new Map(upload.declined);
    const outcome = (name: string): object => {
      const subStatus = declined?.get(name);
      if (subStatus) return { status: "DECLINED", subStatus, subStatusDescription: "It was not taken." };
      return { status: declined ? "PUBLISHED" : "IN_PROGRESS" };
    };
    return ok({
      uploadId,
      language: upload.language,
      status: declined ? "COMPLETED" : "IN_PROGRESS",
      attributes: upload.attributes.map((each) => ({ ...each, ...outcome(each.id) })),
      assets: upload.assets.map((each) => ({ ...each, ...outcome(each.url) })),
    });
  }

  return [
    {
      route: "POST /retailer/content/products",
      rule: { name: "content", count: 20, perMs: SECOND_MS },
      run: accept,
    },
    {
      route: "GET /retailer/content/upload-report/*",
      rule: { name: "upload-report", count: 20, perMs: SECOND_MS },
      run: report,
    },
    ...processes.routes((key) => {
      const upload = uploads.rows.get(key);
      return upload && processOf(upload);
    }),
  ];
}
