import type { Account } from "../api";
import type { Figure } from "../ui/values-form";

/** The fields of a stock rule, in the order in which they apply. An account has them, and a listing can override them. */
export const STOCK_RULE = [
  { name: "stockBuffer", label: "Stock buffer", kind: "whole", hint: "Units kept back against overselling" },
  { name: "stockPercent", label: "Share of stock", kind: "percent", hint: "Of what is left, rounded down" },
  { name: "stockCap", label: "Stock cap", kind: "whole", blank: "None", hint: "The most that is ever shown" },
] as const satisfies Figure<keyof Account>[];
