import type { ReactNode } from "react";

import type { Item } from "../api";
import { count, duration, NONE, words } from "../format";
import { t } from "../language/text";

export type SellerHealth = Item<"GET /fleet">;
export type AccountHealth = SellerHealth["accounts"][number];

/** Worst first. */
export const HEALTHS: readonly AccountHealth["health"][] = [
  "failing",
  "stopped",
  "behind",
  "attention",
  "not-live",
  "healthy",
  "detached",
];

/** A seller is as well as its worst account. */
export const healthOf = ({ accounts }: SellerHealth): AccountHealth["health"] =>
  HEALTHS.find((health) => accounts.some((account) => account.health === health)) ?? "not-live";

export function diagnosis(account: AccountHealth): string {
  switch (account.health) {
    case "failing":
      return account.fault ?? t("It has no credentials");
    case "stopped":
      return t("In force: {controls}", { controls: account.controls.map(words).join(", ").toLowerCase() });
    case "behind":
      return (account.ordersBehindSeconds ?? 0) > (account.oldestOwedSeconds ?? 0)
        ? t("Orders were last read {duration} ago", { duration: duration(account.ordersBehindSeconds ?? 0) })
        : t("A change has waited {duration}", { duration: duration(account.oldestOwedSeconds ?? 0) });
    case "attention":
      return [
        account.held > 0 && t("{n, plural, one {# value} other {# values}} held", { n: account.held }),
        account.failing > 0 &&
          t("{n, plural, one {# write} other {# writes}} failing", { n: account.failing }),
      ]
        .filter(Boolean)
        .join(", ");
    case "not-live":
      return t("Nothing is sent yet");
    case "healthy":
    case "detached":
      return "";
  }
}

export const tally = (value: number): ReactNode =>
  value === 0 ? <span className="quiet">{NONE}</span> : count(value);
