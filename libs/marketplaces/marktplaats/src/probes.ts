import { checkProbe, needed, NotTried, type Probe } from "@shelfsync/ports";

import { type Ad, adSchema } from "./ad";
import { AdFinder, pathOf } from "./ad-finder";
import { type Api, isDenied } from "./api";
import { readCategory } from "./categories";
import { readUser } from "./directory";
import {
  FEED_UNDOES_CALLS,
  type Import,
  readFeedConfig,
  readImportDetail,
  readImports,
} from "./feed-imports";
import { isAddressable } from "./offer-id";
import { readCampaignPage } from "./readers";
import { STATES, unknownStatus } from "./status";

const FEW = { limit: 10 };

const probe = (path: string, purpose: string, check: () => Promise<string[]>): Probe =>
  checkProbe(`GET ${path}`, purpose, "api_ro", check);

const unknownStatuses = (of: keyof typeof STATES, items: readonly { status: string }[]): string[] =>
  items.flatMap(({ status }) => (STATES[of].has(status) ? [] : unknownStatus(of, status)));

const found = <T>(value: T | undefined, what: string): T => needed(value, `There is no ${what} to ask about`);

function adProbes(api: Api): Probe[] {
  let ads: Ad[] = [];
  const readAd = async (path: string): Promise<string[]> =>
    unknownStatuses("ad", [await api.get(path, "ad-v5", adSchema)]);
  return [
    probe("/ad", "Ads, with their status, price and content", async () => {
      ads = (await new AdFinder(api, adSchema).page(FEW)).ads.items;
      return unknownStatuses("ad", ads);
    }),
    probe("/ad/{adId}", "An ad by its number", async () => readAd(pathOf({ adId: found(ads[0], "ad").id }))),
    probe("/ad/byVendor/{vendorId}", "An ad by its vendor id", async () => {
      const vendorId = ads.map((ad) => ad.vendorId ?? "").find(isAddressable);
      return readAd(pathOf({ vendorId: found(vendorId, "ad with a vendor id") }));
    }),
    probe("/category/{id}", "A category's rules", async () => {
      const { config } = await readCategory(api, found(ads[0], "ad's category").categoryId);
      return config ? [] : ["The category of an ad has no config"];
    }),
  ];
}

function importProbes(api: Api): Probe[] {
  let imports: Import[] = [];
  return [
    probe("/feed/import", "Imports of the feed", async () => {
      imports = (await readImports(api)).items;
      return unknownStatuses("import", imports);
    }),
    probe("/feed/import/{id}/detail", "The rows that an import refused", async () => {
      await readImportDetail(api, found(imports[0], "import").id);
      return [];
    }),
  ];
}

export const createProbes = (api: Api): Probe[] => [
  probe("/user", "Who the seller is", async () => {
    await readUser(api);
    return [];
  }),
  probe("/feed/config", "Whether Marktplaats fetches a feed", async () => {
    const { enabled } = await readFeedConfig(api).catch((error: unknown) => {
      if (api.via === "feed" || !isDenied(error)) throw error;
      throw new NotTried("This seller has no access to feeds, and needs none");
    });
    return enabled && api.via === "api" ? [FEED_UNDOES_CALLS] : [];
  }),
  probe("/campaigns", "Campaigns that hide their ads", async () =>
    unknownStatuses("campaign", (await readCampaignPage(api, FEW)).campaigns.items),
  ),
  ...adProbes(api),
  ...(api.via === "feed" ? importProbes(api) : []),
];
