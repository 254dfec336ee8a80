// The API lists the marketplaces. The shell loads that list before it shows a page.

import type { Account, Item } from "./api";
import { t } from "./language/text";
import { cache } from "./session";

type Marketplace = Item<"GET /marketplaces">;

export const marketplaces = (): Marketplace[] =>
  cache.getQueryData<{ items: Marketplace[] }>(["GET /marketplaces", {}])?.items ?? [];

export const marketplaceName = (id: string): string =>
  marketplaces().find((each) => each.id === id)?.displayName ?? id;

export const marketplaceOptions = (): [string, string][] =>
  marketplaces().map(({ id, displayName }) => [id, displayName]);

export const accountName = ({ id, marketplace }: Account): string =>
  `${marketplaceName(marketplace)} · ${id}`;

export function connectedAs({ sellerId, sandbox, testEnvironment }: Account): string {
  if (testEnvironment)
    return sandbox
      ? t("Connected as seller {sellerId}, in the marketplace's test environment, in the sandbox.", {
          sellerId,
        })
      : t("Connected as seller {sellerId}, in the marketplace's test environment.", { sellerId });
  return sandbox
    ? t("Connected as seller {sellerId}, in the sandbox.", { sellerId })
    : t("Connected as seller {sellerId}.", { sellerId });
}
