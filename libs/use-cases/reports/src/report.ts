// What all reports have in common: their shape, and their bounded lists.

import type { Readable } from "node:stream";

import { Refusal } from "@shelfsync/runtime";
import { z } from "zod";

import type { ReportContext } from "./turns";

export const limitQuery = {
  limit: z.coerce
    .number<number>()
    .int()
    .min(1)
    .max(1000)
    .default(100)
    .describe("How many rows a list has at most"),
};

export const MOST_CSV_ROWS = 100_000;

/** `tenantId` is null for the whole fleet. */
export interface Report<
  Query extends z.ZodObject = z.ZodObject,
  Reply extends z.ZodObject = z.ZodObject,
  CsvQuery extends z.ZodObject = Query,
> {
  readonly summary: string;
  readonly query: Query;
  readonly csvQuery: CsvQuery;
  readonly reply: Reply;
  read(
    context: ReportContext,
    tenantId: string | null,
    query: z.output<Query>,
    limit: number,
  ): Promise<z.output<Reply>>;
  csv(context: ReportContext, tenantId: string | null, query: z.output<CsvQuery>): Promise<Readable>;
}

export interface Bounded<Item> {
  items: Item[];
  total: number;
}

export const bounded = <Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; total: z.ZodInt }> =>
  z.object({
    items: z.array(item),
    total: z.int().describe("How many there are. `items` has the first `limit` of them"),
  });

/** Keeps the first rows of all that it is given, so a fleet's report needs no more memory than its largest seller's. */
export class FirstRows<Item> {
  #items: Item[] = [];
  #total = 0;

  constructor(
    private readonly limit: number,
    private readonly compare: (a: Item, b: Item) => number,
  ) {}

  /** `total` counts those too that a query has left out. Equal rows stay in the order given. */
  add(items: readonly Item[], total = items.length): void {
    this.#total += total;
    this.#items = this.#items.concat(items);
    if (this.#items.length > 2 * this.limit) this.#items = this.list().items;
  }

  list(): Bounded<Item> {
    return { items: this.#items.toSorted(this.compare).slice(0, this.limit), total: this.#total };
  }
}

/** A file cannot say that it was cut short, so it has all of its rows or is refused. */
export function whole<Item>({ items, total }: Bounded<Item>): Item[] {
  if (total <= items.length) return items;
  throw new Refusal(
    "refused",
    "too-many-rows",
    `This report has ${total} rows, and its file takes ${items.length}. Ask for fewer days, or for one seller.`,
  );
}

/** Not `z.int()`, or one absurd price would fail the whole fleet's report. */
export const amountMinor = z.number().describe("Whole minor units of `currency`");

export const toTenths = (figure: number): number => Math.round(figure * 10) / 10;
