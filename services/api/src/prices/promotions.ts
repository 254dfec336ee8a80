import {
  code,
  databaseNow,
  deletePromotion,
  flag,
  minor,
  pageOf,
  pageQuery,
  percent,
  readPage,
  readPricedSkus,
  resolveLocalTime,
  slug,
  type NewPromotion,
  type Sql,
} from "@shelfsync/catalog";
import { InputError, Refusal } from "@shelfsync/runtime";
import { z } from "zod";

import { route } from "../http/route";
import { schedulePromotion } from "./schedule";

const localTime = z
  .string()
  .regex(/^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d)?$/, "write it as 2027-01-31T00:00, with no zone")
  .describe("In the seller's time zone");

const request = z
  .strictObject({
    id: slug,
    skus: z.union([z.array(code).min(1).max(100_000), z.literal("all")]),
    start: localTime,
    end: localTime,
    percentOff: percent.optional(),
    listPriceMinor: minor.optional(),
    allowLargeSteps: z.boolean().default(false),
    maxDelayMinutes: z.int().min(0).default(30).describe("How late the last price may be sent"),
  })
  .refine(
    (given) => (given.percentOff === undefined) !== (given.listPriceMinor === undefined),
    "Give a percentage or a price.",
  );

const promotion = z.object({
  id: z.string(),
  products: z.int(),
  startsAt: z.date(),
  endsAt: z.date(),
  percentOff: z.number().nullable(),
  listPriceMinor: z.int().nullable(),
  checked: z.boolean(),
});

const PROMOTIONS = `(
  SELECT tenant_id, id, count(*) AS products, min(starts_at) AS starts_at, max(ends_at) AS ends_at, max(percent_off) AS percent_off,
    min(list_price_minor) AS list_price_minor, bool_and(checked) AS checked FROM catalog.promotions GROUP BY tenant_id, id)`;

export const promotionRoutes = [
  route("GET /tenants/:tenant/promotions", {
    summary: "List promotions, the latest start first",
    query: pageQuery.extend({ ended: flag.optional() }),
    reply: pageOf(promotion),
    handle: ({ database, params, query }) =>
      readPage(
        database,
        {
          from: PROMOTIONS,
          schema: promotion,
          match: params,
          where: [["(ends_at <= now()) = ?", query.ended]],
          order: ["startsAt", "id"],
          descending: true,
        },
        query,
      ),
  }),
  route("POST /tenants/:tenant/promotions", {
    summary: "Check both ends of a promotion, and schedule it on all of the seller's accounts",
    body: request,
    reply: z.object({ id: z.string(), startsAt: z.date(), endsAt: z.date(), delivery: z.array(z.string()) }),
    async handle(call) {
      const wanted = await resolve(call.database, call.params.tenant, call.body);
      return { ...wanted, delivery: await schedulePromotion(call, wanted, call.body) };
    },
  }),
  route("DELETE /tenants/:tenant/promotions/:id", {
    summary: "End a promotion now, or call it off",
    reply: z.object({ products: z.int() }),
    async handle({ database, params: { tenant, id } }) {
      const products = await deletePromotion(database, tenant, id);
      if (products === 0) throw new Refusal("missing", "not-found", `${tenant} has no promotion ${id}.`);
      return { products };
    },
  }),
];

async function resolve(sql: Sql, tenantId: string, given: z.infer<typeof request>): Promise<NewPromotion> {
  const instantOf = async (local: string): Promise<Date> => {
    const { at, timeZone, unique } = await resolveLocalTime(sql, tenantId, local);
    if (!unique)
      throw new InputError(
        `The clocks in ${timeZone} change at ${local}, so it comes twice or never. Choose another time.`,
      );
    return at;
  };
  const [start, endsAt, now] = [
    await instantOf(given.start),
    await instantOf(given.end),
    await databaseNow(sql),
  ];
  const startsAt = start > now ? start : now;
  if (endsAt <= startsAt) throw new InputError("The end must be after the start, and in the future.");
  const skus = given.skus === "all" ? await readPricedSkus(sql, tenantId) : [...new Set(given.skus)];
  if (skus.length === 0) throw new InputError(`${tenantId} has no listed products.`);
  return { ...given, tenantId, skus, startsAt, endsAt, percentOff: given.percentOff?.toString() };
}
