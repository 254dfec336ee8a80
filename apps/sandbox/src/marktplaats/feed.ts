import { z } from "zod";

import { type Call, ok, parseOrRefuse, type Reply } from "../core/call";
import { ControlError } from "../core/control-error";
import type { Table } from "../core/store";
import { iso } from "../core/time";
import type { Ad, Ads } from "./ads";
import { adOfRow, download, FeedRejected, parseFeed, type Row } from "./feed-file";
import type { MarktplaatsAccount } from "./settings";
import {
  failure,
  type Id,
  Invalid,
  isWebAddress,
  keyIn,
  limitOf,
  newId,
  notFound,
  type Operation,
} from "./wire";

const MAX_SAMPLE = 100;

const configSchema = z
  .strictObject({ enabled: z.boolean(), feedUrl: z.string().max(512).refine(isWebAddress).optional() })
  .refine(({ enabled, feedUrl }) => !enabled || feedUrl !== undefined, "an enabled feed needs a feedUrl");

interface Import {
  readonly id: number;
  /** What the API calls it, if not `id`. */
  readonly publicId?: Id;
  readonly url: string;
  readonly dateCreated: string;
  status: "PENDING" | "DONE" | "REJECTED";
  error: string;
  read: number;
  failed: number;
  readonly errors: Record<string, { count: number; vendorIdsSample: string[]; rowNumbersSample: string[] }>;
}

const head = ({ id, publicId = id, url, dateCreated, status, error }: Import): object => ({
  id: publicId,
  url,
  dateCreated,
  status,
  error,
});

const summary = (record: Import): object => ({
  ...head(record),
  totalCount: record.status === "DONE" ? record.read : -1,
  okCount: record.read - record.failed,
  warningCount: 0,
  errorCount: record.failed,
});

/** The detail of a rejected import names its counters as the list does. */
function detail(record: Import): object {
  const { read, failed, errors } = record;
  if (record.status === "REJECTED") return { ...summary(record), totalCount: 0, errors: {}, warnings: {} };
  const counters = { totalRecordsRead: read, recordsSucceeded: read - failed, recordsFailed: failed };
  return {
    ...head(record),
    ...counters,
    recordsWithWarnings: 0,
    errors: structuredClone(errors),
    warnings: {},
  };
}

export class Feed {
  private readonly configs: Table<z.infer<typeof configSchema>>;
  private readonly imports: Table<Import>;
  private readonly schedule: (effect: { id: number; rows: Row[] }, delayMs: number) => void;

  constructor(
    private readonly account: MarktplaatsAccount,
    private readonly ads: Ads,
  ) {
    this.configs = account.table("feed-config");
    this.imports = account.table("feed-imports");
    // A download does not outlive the process, but rows that wait in the agenda do.
    for (const record of this.imports.rows.values())
      if (record.status === "PENDING" && record.read === 0) this.reject(record, "the import was interrupted");
    this.schedule = account.agenda.define("import", ({ id, rows }: { id: number; rows: Row[] }, atMs) =>
      this.apply(this.importWithId(id), rows, atMs),
    );
  }

  operations(): Operation[] {
    const [path, media] = [/^\/feed\/config$/, "feedconfig-v1"];
    const newest = (limit: number): Import[] =>
      [...this.imports.rows.values()].sort((a, b) => b.id - a.id).slice(0, limit);
    return [
      { method: "GET", path, media, run: () => ok(this.configs.rows.get("config") ?? { enabled: false }) },
      { method: "POST", path, media, run: (call) => this.configure(call) },
      {
        method: "GET",
        path: /^\/feed\/import$/,
        media: "feedimport.list-v1",
        run: (call) => ok(newest(limitOf(call, 10)).map(summary)),
      },
      {
        method: "GET",
        path: /^\/feed\/import\/(\d+)\/detail$/,
        media: "feedimportdetail-v2",
        run: (_call, [id = ""]) => ok(detail(this.importWithId(keyIn(id)))),
      },
    ];
  }

  /** What Marktplaats does once a day. */
  async import(): Promise<object> {
    const { nextKey, now, row } = this.account;
    const { enabled, feedUrl: url } = this.configs.rows.get("config") ?? {};
    if (!enabled || url === undefined) throw new ControlError(409, `${row.name} has no feed enabled`);
    const id = nextKey();
    const names = { id, publicId: newId(this.account, id), url, dateCreated: iso(now()) };
    const record: Import = { ...names, status: "PENDING", error: "", read: 0, failed: 0, errors: {} };
    this.imports.put(record.id, record);
    try {
      const rows = parseFeed(await download(url));
      this.imports.put(record.id, Object.assign(record, { read: rows.length }));
      this.schedule({ id: record.id, rows }, row.applyDelayMs);
    } catch (error) {
      if (!(error instanceof FeedRejected)) {
        this.imports.delete(record.id);
        throw error;
      }
      this.reject(record, error.message);
    }
    return detail(record);
  }

  private configure(call: Call): Reply {
    const config = parseOrRefuse(configSchema, call.body, (why) => failure(400, 2006, why, "feedUrl"));
    if (!call.ignored) this.configs.put("config", config);
    return ok();
  }

  private importWithId(id: number): Import {
    const record = this.imports.rows.get(id);
    if (!record) throw notFound();
    return record;
  }

  private reject(record: Import, error: string): void {
    this.imports.put(record.id, Object.assign(record, { status: "REJECTED", error }));
  }

  private apply(record: Import, rows: readonly Row[], atMs: number): void {
    const { ads } = this;
    const present = new Set<Ad | undefined>();
    for (const [index, row] of rows.entries()) {
      const vendorId = row["vendor id"];
      const known = ads.withVendorId(vendorId ?? "");
      try {
        present.add(this.applyRow(known, row, atMs));
      } catch (error) {
        if (!(error instanceof Invalid)) throw error;
        if (this.account.behaviour.failedRows === "kept") present.add(known);
        const entry = (record.errors[error.words] ??= {
          count: 0,
          vendorIdsSample: [],
          rowNumbersSample: [],
        });
        const sample = vendorId === undefined ? entry.rowNumbersSample : entry.vendorIdsSample;
        if (sample.length < MAX_SAMPLE) sample.push(vendorId ?? String(index + 1));
        entry.count++;
        record.failed++;
      }
    }
    for (const ad of [...ads.byId.range()].filter((each) => !present.has(each))) {
      if (ads.wishOf(ad) === "ACTIVE") ads.setStatus(ad, "PAUSED", atMs);
      if (ad.feedRow !== undefined) ads.save(Object.assign(ad, { feedRow: undefined }));
    }
    this.imports.put(record.id, Object.assign(record, { status: "DONE", error: "" }));
  }

  private applyRow(known: Ad | undefined, row: Row, atMs: number): Ad {
    const { ads, account } = this;
    const feedRow = JSON.stringify(row);
    if (known?.feedRow === feedRow && account.behaviour.unchangedRows === "skipped") return known;
    const input = adOfRow(account, row);
    ads.check(known, input);
    if (known) ads.replace(known, input, atMs);
    const ad = known ?? ads.create(input, atMs);
    ads.save(Object.assign(ad, { feedRow }));
    return ad;
  }
}
