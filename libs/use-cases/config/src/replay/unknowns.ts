// What a replay cannot know, and what this one leaves out. Pure.

import { uniq } from "es-toolkit";

import type { SellerProposal } from "../run";
import { differences, type Difference } from "../tree";
import type { Period } from "./queries";
import type { Totals } from "./totals";

const ALWAYS = [
  "Demand while an offer showed zero is not recorded, so rules that show more stock would sell more than this says.",
  "How buyers answer a price is not known. Margin is on the same sales, at today's list prices, costs and rates, without promotions, fees or taxes.",
  "Both sides are simulated with today's listings, so the present one is not what happened. Each write takes its account's whole settle time, and none fails. Holidays, stops and the breaker are left out.",
];

const ACCOUNT_FIELDS = new Set(
  `stockBuffer stockPercent stockCap settleTimeSeconds mappings tags brands listings currency markupBands
   priceStepMinor priceEndingMinor minMarginPercent floorRequired`.split(/\s+/),
);

function isModelled({ path, from, to }: Difference): boolean {
  const [section = "", , field = ""] = path;
  const last = path.at(-1);
  if (last === "contentMode") return false;
  // Dry-run is replayed as live.
  if (last === "stockMode" || last === "priceMode") return from === "unmanaged" || to === "unmanaged";
  if (section === "accounts") return ACCOUNT_FIELDS.has(field);
  return ["stockPolicy", "splitSafety", "ruleSet", "name"].includes(section);
}

function lengthOf({ fromMs, untilMs }: Period): string {
  const minutes = (untilMs - fromMs) / 60_000;
  if (minutes < 120) return `${Math.ceil(minutes)} minute(s)`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} hours` : `${Math.floor(minutes / 1440)} days`;
}

export function unknownsOf(
  { before, after }: SellerProposal,
  period: Period,
  days: number,
  { orderLines, linesElsewhere, linesWithoutFigure, margins }: Totals,
): string[] {
  const ignored = uniq(
    differences(before, after)
      .filter((difference) => !isModelled(difference))
      .map(({ path }) => (path[0] === "accounts" ? path.at(-1) : path[0])),
  );
  const dryRuns = Object.keys(after.accounts).filter((id) =>
    [after.accounts[id]?.stockMode, after.accounts[id]?.priceMode].includes("dry-run"),
  );
  const leftOut = (lines: number, why: string): string | false =>
    lines > 0 && `Margin leaves out ${lines} order line(s) ${why}.`;
  return [
    ...ALWAYS,
    Math.round(period.untilMs - period.fromMs) < days * 86_400_000 &&
      `The record covers ${lengthOf(period)} of the ${days} day(s) asked for.`,
    orderLines === 0 && "No order took stock in this time, so only hours out of stock and writes can differ.",
    ignored.length > 0 &&
      `The file changes settings that make no difference to a replay: ${ignored.join(", ")}.`,
    dryRuns.length > 0 && `Accounts in dry-run are replayed as if live: ${dryRuns.join(", ")}.`,
    linesElsewhere > 0 &&
      `${linesElsewhere} order line(s) take stock, but no rule can refuse them: they came through the seller's own channels, or offers that are unmanaged or gone.`,
    linesWithoutFigure > 0 &&
      `${linesWithoutFigure} order line(s) came while their goods had no stock figure, and are left out.`,
    leftOut(margins.noListing, "that no listing of today prices"),
    leftOut(margins.noCost, "whose product has no cost"),
    leftOut(margins.noPrice, "with no exchange rate or no price"),
    margins.unsent > 0 &&
      `For ${margins.unsent} order line(s) the proposed price is held or unmanaged, so margin takes the present price, or else the one paid.`,
  ].filter((text) => text !== false);
}
