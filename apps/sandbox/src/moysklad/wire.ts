import { createHash } from "node:crypto";

import { z } from "zod";

import { commonSwitches, type Account } from "../core/account";
import { ok, parseOrRefuse, Refusal, type Call, type Reply } from "../core/call";
import { HOUR_MS, iso } from "../core/time";

export const HOST = "api.moysklad.ru";
export const ROOT = "/api/remap/1.2";
const MOSCOW_MS = 3 * HOUR_MS;

export const switches = commonSwitches.extend({
  priceTypes: z.array(z.string().min(1)).min(1).default(["Цена продажи"]),
  /** The first is the one that the books are kept in. */
  currencies: z.array(z.string().length(3)).min(1).default(["RUB", "USD", "EUR"]),
  /** The free plan has no webhooks. */
  paidPlan: z.boolean().default(true),
  /** Whether the token's user may see stock. */
  seesStock: z.boolean().default(true),
});
export type Company = Account<z.infer<typeof switches>>;

/** The same thing always has the same id. */
export const idOf = (company: Company, type: string, key: string | number): string =>
  createHash("md5")
    .update(`${company.row.sellerId}/${type}/${key}`)
    .digest("hex")
    .replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");

export const metaOf = (type: string, id: string, folder = "entity"): object => ({
  href: `https://${HOST}${ROOT}/${folder}/${type}/${id}`,
  type,
  mediaType: "application/json",
});

export const failure = (status: number, code: number, error: string): Reply => ({
  status,
  body: { errors: [{ error, code, moreInfo: `https://dev.moysklad.ru/doc${ROOT}/#error_${code}` }] },
});

export const parseQuery = <T>(schema: z.ZodType<T>, { query }: Call): T =>
  parseOrRefuse(schema, query, (why) => failure(400, 1040, `Неверно заданы параметры запроса: ${why}`));

export const moscowTime = (timeMs: number): string =>
  iso(timeMs + MOSCOW_MS)
    .slice(0, -1)
    .replace("T", " ");

export function readMoscowTime(text: string): number {
  const timeMs = Date.parse(`${text.replace(" ", "T")}Z`) - MOSCOW_MS;
  if (/^\d{4}-\d\d-\d\d \d\d:\d\d(?::\d\d(?:\.\d{3})?)?$/.test(text) && !Number.isNaN(timeMs)) return timeMs;
  throw new Refusal(failure(400, 1035, "Ошибка фильтрации: неверный формат даты параметра фильтрации"));
}

/** `known` are fields with their operators, such as `updated>=`. Gives the values of each. */
export function readFilter<Name extends string>(
  { query }: Call,
  known: readonly Name[],
): Map<Name, string[]> {
  const values = new Map<Name, string[]>();
  for (const condition of [(query.filter ?? []) as string | string[]]
    .flat()
    .flatMap((text) => text.split(";"))) {
    const [, given, value = ""] = /^(\w+(?:[<>!]?=|[<>]))(.*)$/.exec(condition) ?? [];
    const name = known.find((each) => each === given);
    if (!name) throw new Refusal(failure(412, 1034, `Ошибка фильтрации: неизвестное условие '${condition}'`));
    values.set(name, [...(values.get(name) ?? []), value]);
  }
  return values;
}

const paging = z.object({
  limit: z.coerce.number().int().min(1).max(1000).default(1000),
  offset: z.coerce.number().int().min(0).default(0),
});

export function page<Row>(call: Call, rows: readonly Row[], describe: (row: Row) => object): Reply {
  const { limit, offset } = parseQuery(paging, call);
  return ok({
    meta: { href: `https://${HOST}${call.path}`, size: rows.length, limit, offset },
    rows: rows.slice(offset, offset + limit).map(describe),
  });
}
