// What a kind of source implements. kinds.ts lists them.

import type { Context, Permission } from "@shelfsync/context";
import { z } from "zod";

export interface SourceKey {
  readonly tenantId: string;
  readonly id: string;
}

export interface Run<Settings> extends SourceKey {
  /** With its secrets. */
  readonly settings: Settings;
  /** The JSON that the last good run gave, or null at first and after the settings were saved. Pausing and resuming keep it. */
  readonly state: unknown;
  /** The last state before the settings were saved, or null. */
  readonly formerState: unknown;
  /** By the database's clock. Nothing that this run reads is surely newer. */
  readonly startedAt: Date;
}

export interface Outcome {
  /** One sentence for the source's page. */
  readonly summary: string;
  readonly state?: unknown;
  /** When its data was current. Left out if the run showed nothing of that, so that the source goes quiet. */
  readonly freshAt?: Date;
  /** For a run that left work to do. */
  readonly againInMs?: number;
}

export interface SourceKind<Schema extends z.ZodObject = z.ZodObject> {
  /** Extends `sourceSettings`, with a literal `kind`. With an `everySeconds`, it is run that often, and else only on a cue. */
  readonly settings: Schema;
  /** Fields of text that are stored encrypted and never shown (G12). One that is left out keeps its stored value. */
  readonly secretFields: readonly string[];
  /** What its runs can change. It runs with no caller, so whoever sets it up needs these. */
  readonly changes: readonly Permission[];
  /** Throws an InputError for settings that cannot work, before they are stored. */
  check?(context: Context, key: SourceKey, settings: z.output<Schema>): Promise<void>;
  /**
   * One replica at a time runs it, and the context's signal aborts if that changes. The message of an InputError or a Refusal
   * becomes the source's fault, which any key may read, so it holds no secret.
   */
  run(context: Context, run: Run<z.output<Schema>>): Promise<Outcome>;
}

const YEAR_SECONDS = 366 * 86_400;

export const seconds = (least: number, usual: number): z.ZodDefault<z.ZodInt> =>
  z.int().min(least).max(YEAR_SECONDS).default(usual);

export const sourceSettings = z.strictObject({
  paused: z.boolean().default(false),
  quietAfterSeconds: seconds(1, 86_400).describe("With nothing new for this long, it shows in the inbox"),
});

/** For a source of stock (G5). */
export const countSettings = {
  figures: z
    .enum(["gross", "net"])
    .optional()
    .describe(
      "Makes the source the keeper of its warehouses' counts. `net` figures exclude the orders that it has booked",
    ),
  assumeBookedAfterSeconds: z
    .int()
    .min(0)
    .max(YEAR_SECONDS)
    .optional()
    .describe("With `figures`, for bookings that it does not acknowledge"),
};
