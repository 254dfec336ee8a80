import type { Account } from "../api";
import { t } from "../language/text";
import type { Figure } from "../ui/values-form";

/** The fields of a stock rule, in the order in which they apply. An account has them, and a listing can override them. */
export const STOCK_RULE = [
  {
    name: "stockBuffer",
    needs: "settings",
    label: t("Stock buffer"),
    kind: "whole",
    hint: t("Units kept back against overselling"),
  },
  {
    name: "stockPercent",
    needs: "settings",
    label: t("Share of stock"),
    kind: "percent",
    hint: t("Of what is left, rounded down"),
  },
  {
    name: "stockCap",
    needs: "settings",
    label: t("Stock cap"),
    kind: "whole",
    blank: t("None"),
    hint: t("The most that is ever shown"),
  },
] as const satisfies Figure<keyof Account>[];
