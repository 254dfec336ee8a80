// Schemas that many routes share.

import { z } from "zod";

export const slug = z
  .string()
  .regex(/^[a-z0-9][a-z0-9_-]{0,62}$/, "must be up to 63 lower-case letters, digits, - and _");
/** A SKU, an offer's id or a warehouse. */
export const code = z.string().min(1).max(200);
export const minor = z.int().min(0).max(1e13);
export const units = z.int32().min(0);
export const percent = z.number().multipleOf(0.001);
export const mode = z.enum(["unmanaged", "dry-run", "live"]);
export const currency = z
  .string()
  .refine(
    (text) => Intl.supportedValuesOf("currency").includes(text),
    "must be an ISO 4217 code, such as EUR",
  );
/** In a request. A reply has `z.date()`. */
export const instant = z.iso.datetime({ offset: true });
/** In a query. */
export const flag = z.union([z.boolean(), z.stringbool()]);
