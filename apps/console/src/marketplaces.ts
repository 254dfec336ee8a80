// The API lists the marketplaces. The shell loads that list before it shows a page.

import type { Account, Item } from "./api";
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
  const test = testEnvironment ? ", in the marketplace's test environment" : "";
  return `Connected as seller ${sellerId}${test}${sandbox ? ", in the sandbox" : ""}.`;
}
