import type { Item } from "../api";
import { t } from "../language/text";

export type Source = Item<"GET /tenants/:tenant/sources">;

export const KINDS = {
  commerceml: {
    label: "1C",
    hint: t("1C sends products, prices and stock by its exchange with a site, and takes orders."),
  },
  moysklad: {
    label: t("MoySklad"),
    hint: t("MoySklad's stock by store, and its prices, read with an access token."),
  },
  feed: {
    label: t("Feed"),
    hint: t("A CSV, Excel or YML file at a URL, or a Google sheet, read on a schedule."),
  },
  rates: {
    label: t("Exchange rates"),
    hint: t("A central bank's daily rates, for accounts that sell in another currency."),
  },
};
export type Kind = keyof typeof KINDS;

export const kindOf = ({ kind }: Source): Kind => kind as Kind;

/** 1C calls Shelfsync. The others are called. */
export const callsUs = (source: Source): boolean => kindOf(source) === "commerceml";
