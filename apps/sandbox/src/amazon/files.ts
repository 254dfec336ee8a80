// The file store behind signed links: feed uploads, results, reports and schemas.
import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";

import type { Call, Reply } from "../core/call";
import type { Table } from "../core/store";
import { MINUTE_MS } from "../core/time";
import type { AmazonAccount } from "./settings";
import { FILE_HOST, refuse } from "./wire";

const LINK_LIFE_MS = 5 * MINUTE_MS;
const MAX_FILES = 200;

interface StoredFile {
  readonly contentType: string;
  readonly gzip: boolean;
  /** Absent until it is uploaded. */
  readonly base64?: string;
}

const error = (status: number, code: string): Reply => ({
  status,
  headers: { "content-type": "application/xml" },
  body: `<Error><Code>${code}</Code></Error>`,
});

export class Files {
  private readonly table: Table<StoredFile>;

  constructor(private readonly account: AmazonAccount) {
    this.table = account.table("files");
  }

  /** Without bytes, it makes a slot for an upload. */
  add(contentType: string, bytes?: Buffer, gzip = this.account.behaviour.compressed): string {
    const id = `amzn1.tortuga.4.eu.${this.account.nextKey()}`;
    const base64 = bytes && (gzip ? gzipSync(bytes) : bytes).toString("base64");
    this.table.put(id, { contentType, gzip: gzip && bytes !== undefined, base64 });
    const [oldest] = this.table.rows.keys();
    if (oldest !== undefined && this.table.rows.size > MAX_FILES) this.table.delete(oldest);
    return id;
  }

  uploaded(id: string): string | undefined {
    const base64 = this.table.rows.get(id)?.base64;
    return base64 && Buffer.from(base64, "base64").toString();
  }

  link(id: string, method = "GET"): { url: string; compressionAlgorithm?: "GZIP" } {
    const { gzip } = this.table.rows.get(id) ?? refuse(404, "There is no such document");
    const { now, row } = this.account;
    const expires = String(Math.ceil(now() + this.account.scaled(LINK_LIFE_MS)));
    const query = `Expires=${expires}&X-Amz-Signature=${signature(method, id, expires)}`;
    return {
      url: `https://${FILE_HOST}/${row.sellerId}/${id}?${query}`,
      compressionAlgorithm: gzip ? "GZIP" : undefined,
    };
  }

  serve({ method, path, query, headers, body }: Call): Reply {
    const id = path.split("/")[2] ?? "";
    const file = this.table.rows.get(id);
    // Stricter than the real store, so that a client which hands its token on is found out.
    if (headers["x-amz-access-token"] ?? headers.authorization) return error(400, "InvalidArgument");
    if (query["X-Amz-Signature"] !== signature(method, id, String(query.Expires)))
      return error(403, "SignatureDoesNotMatch");
    if (Number(query.Expires) < this.account.now()) return error(403, "AccessDenied");
    if (!file) return error(404, "NoSuchKey");
    if (method === "GET") {
      const bytes = Buffer.from(file.base64 ?? "", "base64");
      return { status: 200, headers: { "content-type": file.contentType }, body: bytes };
    }
    if (headers["content-type"] !== file.contentType) return error(403, "SignatureDoesNotMatch");
    const text = typeof body === "string" ? body : JSON.stringify(body ?? null);
    this.table.put(id, { ...file, base64: Buffer.from(text).toString("base64") });
    return { status: 200 };
  }
}

const signature = (...parts: string[]): string => createHash("sha256").update(parts.join(" ")).digest("hex");
