// An operator may send the doctor's report to anyone, so it has no secret, no value from a reply and no seller's id.

import { z } from "zod";

const finding = z.object({
  call: z.string(),
  purpose: z.string(),
  verdict: z
    .enum(["works", "refused", "differs", "failed", "not-tried"])
    .describe("`failed` is a timeout, a 5xx or a 429, which says nothing of the key or of the reply's shape"),
  status: z.int().nullable().describe("The HTTP status of the last reply"),
  code: z.string().nullable().describe("The vendor's code for the error, or the network's"),
  needs: z.string().nullable().describe("The scope or role that the call needs"),
  details: z.array(z.string()).describe("Each field that differs, or why the call did not work"),
});
export type Finding = z.infer<typeof finding>;

export const report = z.object({
  marketplace: z.string(),
  sandbox: z.boolean(),
  testEnvironment: z.boolean(),
  checkedAt: z.iso.datetime(),
  credentialsExpireAt: z.iso.datetime().nullable(),
  daysLeft: z
    .int()
    .nullable()
    .describe("Whole days from `checkedAt`. Negative once expired; null if no end is known"),
  calls: z.array(finding),
});
export type Report = z.infer<typeof report>;

export function daysLeft(expiresAt: Date | undefined, now: Date): number | null {
  return expiresAt ? Math.floor((expiresAt.getTime() - now.getTime()) / 86_400_000) : null;
}
