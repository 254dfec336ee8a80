// Feeds, reports and schemas travel by signed links. A link is its own permission, so the token never goes along.
import { gunzipSync } from "node:zlib";

import { lenient, unknownError, type VendorReply } from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "./api";
import { LIMITS } from "./limits";

const AMAZON_BUCKET = /^(tortuga|selling-partner)-[a-z0-9-]+\.s3([.-][a-z]{2}-[a-z]+-\d)?\.amazonaws\.com$/;
const MAX_TEXT_BYTES = 400 * 2 ** 20;

export const JSON_TYPE = "application/json; charset=UTF-8";
export const linkSchema = z.object({ url: z.string(), compressionAlgorithm: lenient(z.string()) });
export type Link = z.infer<typeof linkSchema>;

export function addressOf(link: string): { host: string; path: string } {
  const url = URL.parse(link);
  if (url?.protocol !== "https:" || !AMAZON_BUCKET.test(url.host) || url.username || url.password) {
    const message = `Amazon gave a link that is not https to one of its file hosts (${url?.host ?? "no host"})`;
    throw unknownError("foreign-link", message);
  }
  return { host: url.host, path: url.pathname + url.search };
}

export interface Upload {
  readonly contentType: string;
  /** Bytes, or else what is sent as JSON. */
  readonly body: object;
}

export async function transfer(api: Api, link: string, upload?: Upload): Promise<VendorReply> {
  const reply = await api.connection.call({
    ...addressOf(link),
    ...(upload
      ? { method: "PUT", headers: { "content-type": upload.contentType }, body: upload.body }
      : { method: "GET", headers: {} }),
    limits: [LIMITS.files],
  });
  if (reply.status >= 200 && reply.status < 300) return reply;
  throw unknownError(String(reply.status), `Amazon's file host: HTTP ${reply.status}`);
}

export async function download(api: Api, link: Link): Promise<VendorReply> {
  const reply = await transfer(api, link.url);
  try {
    const gzipped = link.compressionAlgorithm === "GZIP";
    const bytes = gzipped ? gunzipSync(reply.bytes, { maxOutputLength: MAX_TEXT_BYTES }) : reply.bytes;
    const marked = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
    const charset = marked ? undefined : /charset="?([\w-]+)/i.exec(reply.headers["content-type"] ?? "")?.[1];
    return { ...reply, text: new TextDecoder(charset).decode(bytes) };
  } catch {
    throw unknownError("unreadable-file", "A file from Amazon could not be unpacked or decoded");
  }
}
