import { z } from "zod";

export const stockLevel = z.object({
  sku: z.string(),
  warehouse: z.string(),
  onHand: z.int(),
  reserved: z.int(),
  available: z.int(),
  countedAt: z.date().nullable(),
});
