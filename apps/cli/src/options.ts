// The options and the option parsers that several commands share.

import { InvalidArgumentError, Option, type Command } from "@commander-js/extra-typings";
import { z } from "zod";

export type JsonOptions = { json?: true };
export type TenantOptions = JsonOptions & { tenant: string };
export type AccountOptions = TenantOptions & { account: string };

/** How many rows a list shows when it is given no `--from`. */
export const LATEST = 100;

export const withJson = <Args extends unknown[]>(command: Command<Args>): Command<Args, JsonOptions> =>
  command.option("--json", "print JSON");

export const forTenant = <Args extends unknown[]>(command: Command<Args>): Command<Args, TenantOptions> =>
  withJson(command).requiredOption("--tenant <id>", "the seller's id");

export const forAccount = <Args extends unknown[]>(command: Command<Args>): Command<Args, AccountOptions> =>
  forTenant(command).requiredOption("--account <id>", "the account's id in Shelfsync");

export function overPeriod(command: Command): Command<[], TenantOptions & { from?: string; until?: string }> {
  const asInstant = (text: string): string => (/^\d{4}-\d\d-\d\d$/.test(text) ? `${text}T00:00:00Z` : text);
  return forTenant(command)
    .option(
      "--from <time>",
      `list all from this day in UTC, or ISO time with a zone (default: only the latest ${LATEST})`,
      asInstant,
    )
    .option("--until <time>", "list only what came before this day or time", asInstant);
}

/** An option that takes one of `choices`. */
export const choice = <Usage extends string, const Choice extends string>(
  usage: Usage,
  description: string,
  choices: readonly Choice[],
): Option<Usage, undefined, undefined, undefined, false, Choice> =>
  new Option(usage, description).choices(choices);

export function refuse(advice: string): never {
  throw new InvalidArgumentError(advice);
}

export const matching =
  (pattern: RegExp, advice: string) =>
  (text: string): string =>
    pattern.test(text) ? text : refuse(advice);

export const wholeNumber =
  (least: number, most: number) =>
  (text: string): number =>
    /^\d+$/.test(text) && Number(text) >= least && Number(text) <= most
      ? Number(text)
      : refuse(`Write a whole number from ${least} to ${most}.`);

const zonedTime = z.iso.datetime({ offset: true }).or(z.iso.datetime({ offset: true, precision: -1 }));

export function readTime(text: string): string {
  if (!zonedTime.safeParse(text).success)
    refuse("It is not an ISO time with a zone, such as 2026-03-01T09:30:00+03:00.");
  return new Date(text).toISOString();
}
