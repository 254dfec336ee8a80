// The settings that a file changes, with one line for a change however many accounts it goes to.

import type { Reply } from "@shelfsync/client";
import { partition, uniq } from "es-toolkit";

import { tableOf } from "../output";
import { andMore, atMost, counted, fold, section, whereOf, type Group } from "./words";

type Plan = Reply<"POST /config/plan">;

const LISTING_ROWS_SHOWN = 20;
const NOTES_SHOWN = 20;
const FORMER_VALUES_SHOWN = 3;
/** A longer value, such as a ladder of bands, goes under its row. */
const WIDEST_CELL = 24;

interface Change extends Omit<Plan["changes"][number], "path" | "tenant"> {
  readonly setting: string;
  readonly tenant: string;
  readonly ruleSet?: string;
  readonly account?: string;
  readonly offerId?: string;
}

function place({ path, tenant, ...values }: Plan["changes"][number]): Change {
  const [top, id, group, offerId] = path;
  const from = (depth: number): Change => ({
    ...values,
    tenant: tenant ?? "",
    setting: path.slice(depth).join(".") || "the whole set",
  });
  if (tenant === null) return { ...from(2), ruleSet: id };
  if (top !== "accounts") return from(0);
  return group === "listings" ? { ...from(4), account: id, offerId } : { ...from(2), account: id };
}

function shown(value: unknown): string {
  if (value === null || value === undefined) return "none";
  if (Array.isArray(value)) return `[${value.map(shown).join(", ")}]`;
  if (typeof value !== "object") return typeof value === "string" && value ? value : JSON.stringify(value);
  const fields = Object.entries(value).map(([field, each]) => `${field}: ${shown(each)}`);
  return `{${fields.join(", ")}}`;
}

function rowOf(group: Group<Change>): Record<"line" | "setting" | "from" | "to" | "where", string> {
  const [{ setting, to, ruleSet, offerId }] = group;
  const former = uniq(group.map(({ from }) => shown(from)));
  const lines = uniq(group.flatMap(({ line }) => line ?? []));
  const listings = group.length > 1 ? counted(group.length, "listing") : `listing ${offerId}`;
  return {
    line: `${lines[0] ?? ""}${lines.length > 1 ? "+" : ""}`,
    setting,
    from: former.length > FORMER_VALUES_SHOWN ? counted(former.length, "value") : former.join(" or "),
    to: shown(to),
    where: ruleSet ? `rule set ${ruleSet}` : `${offerId ? `${listings} on ` : ""}${whereOf(group)}`,
  };
}

export function describeChanges(changes: Plan["changes"]): string[] {
  if (changes.length === 0) return ["No setting differs from those stored.", ""];
  const [ofListings, others] = partition(
    fold(changes.map(place), (each) => [each.setting, each.to, each.ruleSet, !each.account, !each.offerId]),
    ([{ offerId }]) => offerId !== undefined,
  );
  const rows = [...others, ...ofListings.slice(0, LISTING_ROWS_SHOWN)].map(rowOf);
  const isLong = ({ from, to }: (typeof rows)[number]): boolean =>
    Math.max(from.length, to.length) > WIDEST_CELL;
  const [headings = "", ...lines] = tableOf(
    rows.map((row) => (isLong(row) ? { ...row, from: "", to: "" } : row)),
    ["line", "setting", "from", "to", "where"],
  );
  return section("Settings", [
    headings,
    ...rows.flatMap((row, index) => [
      lines[index] ?? "",
      ...(isLong(row) ? [`        from ${row.from}`, `        to   ${row.to}`] : []),
    ]),
    ...andMore(ofListings.length - LISTING_ROWS_SHOWN),
  ]);
}

export function describeNotes(fileName: string, notes: Plan["notes"]): string[] {
  const lines = uniq(notes.map(({ line, text }) => `${fileName}:${line}: ${text}`));
  return section("Notes", atMost(NOTES_SHOWN, lines));
}
