import { DAY_MS, ignore, isRefusal, lenient, type Problem, readCache } from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "./api";
import { textOf } from "./description";

const CACHE_MS = DAY_MS;
const MISSING_CACHE_MS = 5 * 60_000;

const range = lenient(z.string());
const categorySchema = z.object({
  config: z.object({ titleLength: range, descriptionLength: range, images: range }).nullish(),
});
type Category = z.infer<typeof categorySchema>;

const keyOf = (id: string): string => `category/${id}`;

const cached = (api: Api, id: string): Promise<Category | undefined> =>
  readCache(api.connection, keyOf(id), categorySchema);

export const readCategory = (api: Api, id: string): Promise<Category> =>
  api.get(`/category/${id}`, "category-v5", categorySchema, { levels: 0 });

async function fetched(api: Api, id: string): Promise<Category> {
  const found = await readCategory(api, id).catch(ignore((error) => isRefusal(error, 400, 404)));
  const category = found ?? { config: null };
  // A category that is missing today may be a passing fault, and is not remembered for long.
  await api.connection.cache.set(keyOf(id), category, category.config ? CACHE_MS : MISSING_CACHE_MS);
  return category;
}

/** A range reads "[1,60]", and a round bracket leaves its end out. One that we cannot read allows anything. */
function outside(text: string | undefined, count: number): string | undefined {
  const [, open, from, to, close] = /^([[(])(\d+),\s*(\d+)([\])])$/.exec(text ?? "") ?? [];
  const [least, most] = [Number(from) + Number(open === "("), Number(to) - Number(close === ")")];
  return count < least || count > most ? `${least} to ${most}` : undefined;
}

type Judged = Partial<Record<"title" | "description" | "photos", string>>;

function judge(
  id: string,
  { config }: Category,
  { title, description, photos }: Judged,
): Problem | undefined {
  if (!config)
    return { code: "invalid-category", message: `Marktplaats has no category ${id} that takes ads` };
  const lengthOf = (text: string): number => Array.from(text).length;
  // A description is counted without its markup, which Marktplaats may count too.
  const text = description && textOf(description);
  const counts = [
    ["title-length", "characters in a title", config.titleLength, title && lengthOf(title)],
    ["description-length", "characters in a description", config.descriptionLength, text && lengthOf(text)],
    ["photo-count", "photos", config.images, photos?.split("\n").length],
  ] as const;
  for (const [code, unit, allowed, count] of counts) {
    const bounds = count ? outside(allowed, count) : undefined;
    if (count && bounds)
      return { code, message: `Category ${id} takes ${bounds} ${unit}, and this has ${count}` };
  }
  return undefined;
}

export async function categoryProblem(api: Api, id: string, fields: Judged): Promise<Problem | undefined> {
  return judge(id, (await cached(api, id)) ?? (await fetched(api, id)), fields);
}

/** Makes no request, and so finds nothing in a category that has not been read lately. */
export async function knownCategoryProblem(
  api: Api,
  id: string,
  fields: Judged,
): Promise<Problem | undefined> {
  const category = await cached(api, id);
  return category && judge(id, category, fields);
}
