// A write is answered with a 202 and a process, which does the work later and can still fail.
import { z } from "zod";

import { ok, type Reply } from "../core/call";
import type { Table } from "../core/store";
import { DAY_MS, iso, SECOND_MS } from "../core/time";
import type { BolAccount } from "./settings";
import { keyIn, notFound, pageNumber, parse, type Route, uuidOf } from "./wire";

const KEPT_MS = DAY_MS;
const PAGE_SIZE = 50;
const RULE = { name: "process-status", count: 100, perMs: SECOND_MS };

export interface Ending {
  readonly status: "SUCCESS" | "FAILURE" | "TIMEOUT";
  readonly errorMessage?: string;
  /** What it made, which replaces the id that it began with. */
  readonly entityId?: string;
}

interface Process extends Omit<Ending, "status"> {
  readonly key: number;
  readonly eventType: string;
  readonly status: Ending["status"] | "PENDING";
  readonly createdMs: number;
}

const search = z.object({ "entity-id": z.string(), "event-type": z.string(), page: pageNumber });

const shape = ({ key, createdMs, ...process }: Process): object => ({
  ...process,
  processStatusId: uuidOf(key),
  description: `${process.eventType} for ${process.entityId ?? "the retailer"}.`,
  createTimestamp: iso(createdMs),
  links: [],
});

export class Processes {
  private readonly table: Table<Process>;
  private readonly forget: (key: number, delayMs: number) => void;

  constructor(private readonly account: BolAccount) {
    this.table = account.table("processes");
    this.forget = account.agenda.define("forget-process", (key: number) => this.table.delete(key));
  }

  /** Returns the function that starts such a process, and gives its 202. A job must be plain JSON. */
  define<Job>(
    eventType: string,
    work: (job: Job, atMs: number) => Ending,
  ): (job: Job, entityId: string | undefined, vendorMs: number) => Reply {
    const { account, table } = this;
    const finish = account.agenda.define(eventType, (due: { process: Process; job: Job }, atMs) =>
      table.put(due.process.key, { ...due.process, ...work(due.job, atMs) }),
    );
    return (job, entityId, vendorMs) => {
      const key = account.nextKey();
      const process: Process = { key, eventType, entityId, status: "PENDING", createdMs: account.now() };
      table.put(key, process);
      finish({ process, job }, account.scaled(vendorMs));
      this.forget(key, account.scaled(vendorMs + KEPT_MS));
      return ok(shape(process), 202);
    };
  }

  /** Uploads keep their own processes. */
  routes(uploadProcess: (key: number) => object | undefined): Route[] {
    return [
      {
        route: "GET /shared/process-status/*",
        rule: RULE,
        run: (_call, id) => {
          // bol has given both numbers and UUIDs, and a stored ticket can be either.
          const key = /^\d+$/.test(id) ? Number(id) : keyIn(id);
          const process = this.table.rows.get(key);
          const body = process ? shape(process) : uploadProcess(key);
          if (!body) throw notFound(`Process ${id}`);
          return ok(body);
        },
      },
      {
        route: "GET /shared/process-status",
        rule: RULE,
        run: (call) => {
          const { "entity-id": id, "event-type": type, page } = parse(search, call.query);
          const found = [...this.table.rows.values()]
            .filter(({ entityId, eventType }) => entityId === id && eventType === type)
            .reverse();
          return ok({ processStatuses: found.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map(shape) });
        },
      },
    ];
  }
}
