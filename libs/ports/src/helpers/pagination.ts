import type { VendorError } from "../connection";
import { unknownError } from "./errors";

export const stuckCursor = (message: string): VendorError => unknownError("stuck-cursor", message);

/** Reads page after page until `nextOf` gives no cursor. One that comes twice is an error, and not the end. */
export async function* paginate<Page>(
  vendor: string,
  read: (cursor: string | undefined) => Promise<Page>,
  nextOf: (page: Page, sent: string | undefined) => string | null | undefined,
): AsyncGenerator<Page, undefined> {
  const used = new Set<string>();
  for (let cursor: string | undefined; ; used.add(cursor)) {
    const page = await read(cursor);
    yield page;
    cursor = nextOf(page, cursor) ?? "";
    if (cursor === "") return;
    if (used.has(cursor)) throw stuckCursor(`${vendor} gave the same page token twice`);
  }
}

export async function allPages<Page>(pages: AsyncIterable<Page>): Promise<Page[]> {
  const all: Page[] = [];
  for await (const page of pages) all.push(page);
  return all;
}
