// A campaign that is paused or out of budget hides its ads, and leaves their status ACTIVE.
import { lenient, listOf, wireId } from "@shelfsync/ports";
import { z } from "zod";

import { type Api, type Call, isDenied } from "./api";
import { everyPage, nextPageToken } from "./paging";

const campaignSchema = z.object({ id: wireId, status: z.string(), isDefault: lenient(z.boolean()) });
const pageSchema = z.object({ campaigns: listOf(campaignSchema), nextPageToken });

export const readCampaignPage = (api: Api, query: Call["query"]): Promise<z.infer<typeof pageSchema>> =>
  api.get("/campaigns", "campaign.list-v5", pageSchema, query);

export async function readCampaigns(api: Api): Promise<z.infer<typeof campaignSchema>[]> {
  const all: z.infer<typeof campaignSchema>[] = [];
  try {
    for await (const { campaigns } of everyPage((query) => readCampaignPage(api, query)))
      all.push(...campaigns.items);
  } catch (error) {
    // A lasting refusal must not end the read-back that finds sold-out ads still running.
    if (!isDenied(error)) throw error;
  }
  return all;
}

/** Statuses by campaign id, where undefined stands for the default campaign. */
export async function readCampaignStatuses(api: Api): Promise<Map<string | undefined, string>> {
  const statuses = new Map<string | undefined, string>();
  for (const { id, status, isDefault } of await readCampaigns(api)) {
    statuses.set(id, status);
    if (isDefault) statuses.set(undefined, status);
  }
  return statuses;
}
