import { VendorError } from "@shelfsync/ports";
import { z } from "zod";

import { optional } from "./ad";

export const PAGE_ITEMS = 100;

/** Not lenient: a token that we cannot read would cut the list short. */
export const nextPageToken = optional(z.string());

/** Repeats a request with each page's token until there is none. */
export async function* everyPage<Page extends { readonly nextPageToken?: string }>(
  read: (query: { limit: number; pageToken?: string }) => Promise<Page>,
): AsyncGenerator<Page> {
  const used = new Set<string>();
  for (let pageToken: string | undefined; ;) {
    const page = await read({ limit: PAGE_ITEMS, ...(pageToken && { pageToken }) });
    yield page;
    pageToken = page.nextPageToken;
    if (!pageToken) return;
    if (used.has(pageToken))
      throw new VendorError("unknown", "stuck-cursor", "Marktplaats gave the same page token twice");
    used.add(pageToken);
  }
}
