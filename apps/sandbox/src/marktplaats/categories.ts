// Categories and campaigns.
import { ok } from "../core/call";
import type { MarktplaatsAccount } from "./settings";
import { BASE_PATH, type Id, Invalid, limitOf, newId, type Operation } from "./wire";

export type Range = readonly [least: number, most: number];

interface Leaf {
  readonly id: number;
  readonly label: string;
  readonly status: "ACTIVE" | "CLOSED";
  readonly shippingOption: "OPTIONAL" | "MANDATORY";
  readonly ranges: typeof USUAL_RANGES;
}

const PARENT_ID = 500;
export const DEFAULT_CATEGORY_ID = 501;

const USUAL_RANGES = {
  titleLength: [1, 60] as Range,
  descriptionLength: [1, 20_000] as Range,
  images: [0, 24] as Range,
  activeAds: [0, 100_000] as Range,
  bidMicros: [10_000, 2_500_000] as Range,
  totalBudgetMicros: [1_000_000, 2_000_000_000_000] as Range,
  dailyBudgetMicros: [10_000_000, 2_000_000_000_000] as Range,
};

const LEAVES: readonly Leaf[] = [
  { id: 501, label: "Keuken", status: "ACTIVE", shippingOption: "OPTIONAL", ranges: USUAL_RANGES },
  {
    id: 502,
    label: "Ovens",
    status: "ACTIVE",
    shippingOption: "MANDATORY",
    ranges: { ...USUAL_RANGES, titleLength: [10, 120], descriptionLength: [20, 500], activeAds: [0, 2] },
  },
  { id: 503, label: "Faxen", status: "CLOSED", shippingOption: "OPTIONAL", ranges: USUAL_RANGES },
];

export function leafWithId(id: number): Leaf {
  const leaf = LEAVES.find((candidate) => candidate.id === id);
  if (!leaf) throw new Invalid(2001, "categoryId is not a leaf category", "categoryId");
  return leaf;
}

const node = (id: number, parentId: number, level: number, label: string): object => ({
  links: { self: `${BASE_PATH}/category/${id}` },
  id,
  parentId,
  level,
  label: { nl_NL: label },
  status: "ACTIVE",
});

const leafShape = ({ id, label, status, shippingOption, ranges }: Leaf): object => ({
  ...node(id, PARENT_ID, 2, label),
  status,
  config: {
    ...Object.fromEntries(Object.entries(ranges).map(([name, range]) => [name, JSON.stringify(range)])),
    shippingOption,
    region: "DISABLED",
  },
});

function treeFrom(id: number, levels: number): object {
  if (id === 0)
    return { ...node(0, 0, 0, "Alles"), children: levels > 0 ? [treeFrom(PARENT_ID, levels - 1)] : [] };
  if (id === PARENT_ID)
    return { ...node(id, 0, 1, "Huis"), children: levels > 0 ? LEAVES.map(leafShape) : [] };
  return leafShape(leafWithId(id));
}

export const categoryOperation: Operation = {
  method: "GET",
  path: /^\/category\/(\d+)$/,
  media: "category-v5",
  run: (call, [id]) => ok(treeFrom(Number(id), Number(call.query.levels ?? 1))),
};

// A Marktplaats seller has one campaign, which holds every ad that names no other.

export const campaignIdOf = (account: MarktplaatsAccount): Id => newId(account, Number(account.row.sellerId));

/** A campaign that does not run hides its ads, and leaves their status as it is. */
export const campaignRuns = (account: MarktplaatsAccount, id = campaignIdOf(account)): boolean =>
  id !== campaignIdOf(account) || account.behaviour.campaignStatus === "ACTIVE";

export const campaignsOperation = (account: MarktplaatsAccount): Operation => ({
  method: "GET",
  path: /^\/campaigns$/,
  media: "campaign.list-v5",
  run(call) {
    limitOf(call, 100);
    const budget = { limitMicros: "UNLIMITED", spentMicros: "0" };
    const campaign = {
      id: campaignIdOf(account),
      title: "Campagne",
      status: account.behaviour.campaignStatus,
      budgets: { daily: budget, total: budget },
      isDefault: true,
    };
    return ok({ campaigns: [campaign], total: 1 });
  },
});
