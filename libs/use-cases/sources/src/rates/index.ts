// Exchange rates from a central bank, for the currencies that the seller's accounts sell in.

import { actingAs, addFetchedRate, databaseNow, lockRatePairs } from "@shelfsync/catalog";
import type { Context } from "@shelfsync/context";
import { InputError } from "@shelfsync/runtime";
import { z } from "zod";

import { download, publicPlace, sandboxPlace, type Place } from "../feed/download";
import { seconds, sourceSettings, type Outcome, type Run, type SourceKind } from "../kind";
import { readSourceRows } from "../queries";
import { BANKS, type Bank, type Sheet } from "./banks";
import { planRate, type RatePlan } from "./plan";
import { sharedReads } from "./shared-reads";

const LIMITS = { maxBytes: 1e6, timeoutMs: 10_000 };

const settings = sourceSettings.extend({
  kind: z.literal("rates"),
  bank: z.enum(["ecb", "cbr"]).describe("The European Central Bank, or the Bank of Russia"),
  // Well within the hours by which a rate outlasts the time of the next.
  everySeconds: seconds(60, 900).refine(
    (every) => every <= 4 * 3600,
    "must be at most 14400, or rates would lapse",
  ),
  sandbox: z.boolean().default(false).describe("Reads the sandbox's simulator of the bank"),
});
type Settings = z.output<typeof settings>;

const ratesState = z.object({ date: z.string() }).nullable();

const shared = sharedReads<Sheet>();

export const rates: SourceKind<typeof settings> = {
  settings,
  secretFields: [],
  changes: ["prices"],
  async run(context, run) {
    const bank: Bank = BANKS[run.settings.bank];
    const sheet = await readSheet(context, bank, run);
    const nowMs = run.startedAt.getTime();
    const refuse = (why: string): never => {
      throw new InputError(`${bank.name}'s file is dated ${sheet.date}, ${why}. It was not taken.`);
    };
    if (sheet.date < (ratesState.parse(run.state)?.date ?? "")) refuse("before the last one");
    if (sheet.validUntil.getTime() <= nowMs) refuse("which is too long ago");
    if ((bank.appliesAtOnce ? Date.parse(sheet.date) : sheet.validFrom.getTime()) > nowMs)
      refuse("which has not begun");
    context.signal.throwIfAborted();
    return describe(bank, sheet, run, await takeRates(context, run, sheet));
  },
};

function readSheet(context: Context, bank: Bank, { settings, startedAt }: Run<Settings>): Promise<Sheet> {
  const address = bank.address(startedAt);
  const read = async (place: Place, signal: AbortSignal): Promise<Sheet> =>
    bank.read((await download(place, { ...LIMITS, signal })).bytes ?? Buffer.of());
  // Whoever sets a rate in the sandbox wants to see it at once.
  if (settings.sandbox) return read(sandboxPlace(context, `/${address}`), context.signal);
  // Not under this run's signal, as other sellers wait for the same read.
  return shared(address, startedAt.getTime(), () =>
    read(publicPlace(new URL(`https://${address}`)), new AbortController().signal),
  );
}

type Planned = RatePlan & Readonly<{ currency: string; doubted: boolean; pair: string }>;

function takeRates({ database }: Context, { tenantId, id }: Run<Settings>, sheet: Sheet): Promise<Planned[]> {
  return actingAs(database, `source:${id}`).transaction(async (sql) => {
    const sources = (await readSourceRows(sql, tenantId)).map((source) => source.id);
    const now = await databaseNow(sql);
    const planned: Planned[] = [];
    for (const pair of await lockRatePairs(sql, tenantId, now)) {
      const plan = planRate(pair, sheet, { source: id, sources, now });
      if (plan.is === "new") await addFetchedRate(sql, tenantId, plan.row);
      planned.push({
        ...plan,
        currency: pair.toCurrency,
        pair: `${pair.fromCurrency} to ${pair.toCurrency}`,
        doubted: Boolean(plan.is === "new" ? plan.row.doubt : plan.is === "unchanged" && pair.latest?.doubt),
      });
    }
    return planned;
  });
}

function describe(
  bank: Bank,
  { date }: Sheet,
  { startedAt }: Run<Settings>,
  plans: readonly Planned[],
): Outcome {
  const unpublished = plans.filter(({ is }) => is === "unpublished").map(({ pair }) => pair);
  if (unpublished.length > 0)
    throw new InputError(
      `${bank.name} has no rate from ${unpublished.join(" or ")}. Enter one, or use another bank.`,
    );
  const parts = plans.map(({ is, currency, doubted }) => {
    if (is === "another's") return `${currency} keeps the rate that you or another source entered`;
    return `${currency} ${doubted ? "is wild and holds its prices" : `is ${is}`}`;
  });
  const endsMs = plans.flatMap((plan) => (plan.is === "another's" && plan.until ? plan.until.getTime() : []));
  return {
    summary: `${bank.name}'s rates of ${date}: ${parts.join(", ") || "no account needs one"}.`,
    state: { date },
    freshAt: startedAt,
    ...(endsMs.length > 0 && { againInMs: Math.min(...endsMs) - startedAt.getTime() }),
  };
}
