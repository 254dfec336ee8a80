// A form saves by way of a tiny rules file that holds only its own fields.

import { ApiError } from "@shelfsync/client";

import { reviewFile } from "./review";
import { SETTING_LABELS } from "./setting-labels";

/** `entry` is part of the seller's entry in a rules file. */
export async function saveSellerRules(tenant: string, entry: object): Promise<void> {
  try {
    await reviewFile({ file: JSON.stringify({ sellers: { [tenant]: entry } }) }, false);
  } catch (cause) {
    if (!(cause instanceof ApiError) || cause.problem.code !== "bad-file") throw cause;
    const faults = cause.problem.errors?.map(({ detail }) => namingTheField(detail)) ?? [];
    throw new Error([...new Set(faults)].join("\n"), { cause });
  }
}

export const saveAccountRules = (tenant: string, account: string, rules: object): Promise<void> =>
  saveSellerRules(tenant, { accounts: { [account]: rules } });

/** The API starts with a path in the file, which the person has never seen. */
function namingTheField(detail: string): string {
  const [, path = "", fault = detail] = /^sellers\.(.*?): (.*)$/s.exec(detail) ?? [];
  const label = path
    .split(".")
    .map((key) => SETTING_LABELS.get(key))
    .findLast(Boolean);
  return label ? `${label}: ${fault}` : fault;
}
