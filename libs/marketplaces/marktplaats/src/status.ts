import { clip, isQuantity, type LiveStock, type Problem } from "@shelfsync/ports";

type Wish = "ACTIVE" | "PAUSED";

interface AdState {
  /** What the seller last asked for. An ad that is held back shows again by itself, so it is still wanted on sale. */
  readonly wish?: Wish;
  /** Only a person can bring it back, or nobody can. */
  readonly down?: "suspended" | "deleted";
  /** Why buyers do not see it, where that needs a person. A spent daily budget does not: it is back tomorrow. */
  readonly hidden?: string;
}

const table = <State>(rows: Record<string, State>): ReadonlyMap<string, State> =>
  new Map(Object.entries(rows));

/** Every status that Marktplaats documents. Any other confirms nothing, and is shown to a person. */
export const STATES = {
  ad: table<AdState>({
    ACTIVE: { wish: "ACTIVE" },
    PAUSED: { wish: "PAUSED" },
    BUDGET_REACHED: { wish: "ACTIVE", hidden: "The ad's total budget is spent" },
    DAILY_BUDGET_REACHED: { wish: "ACTIVE" },
    // Only an older guide has this one.
    SUSPENDED_BY_SELLERBUDGET: { wish: "ACTIVE", hidden: "The seller's budget is spent" },
    DOMAIN_PENDING: {
      wish: "ACTIVE",
      hidden: "The seller has yet to confirm the domain that the ad links to",
    },
    SUSPENDED_BY_CS: { down: "suspended", hidden: "Marktplaats has suspended the ad" },
    DELETED: { down: "deleted", hidden: "The seller has deleted the ad" },
    DELETED_BY_CS: { down: "deleted", hidden: "Marktplaats has deleted the ad" },
  }),
  campaign: table<{ readonly hidden?: string }>({
    ACTIVE: {},
    PAUSED: { hidden: "The ad's campaign is paused" },
    BUDGET_REACHED: { hidden: "The total budget of the ad's campaign is spent" },
    DAILY_BUDGET_REACHED: {},
  }),
  import: table<"under-way" | "applied" | "refused">({
    PENDING: "under-way",
    DONE: "applied",
    REJECTED: "refused",
  }),
};

export const unknownStatus = (of: keyof typeof STATES, status: string): string =>
  `Marktplaats gives the ${of} the status ${clip(status)}, which Shelfsync does not know`;

/** Never DELETED, which is final and keeps the vendor id taken. */
export const wishFor = (quantity: number): Wish => (quantity > 0 ? "ACTIVE" : "PAUSED");

export const quantityProblem = (quantity: number): Problem | undefined =>
  isQuantity(quantity)
    ? undefined
    : { code: "invalid-quantity", message: "A quantity is a whole number, and not negative" };

export const isDeleted = (status = ""): boolean => STATES.ad.get(status)?.down === "deleted";

export const isTakenDown = (status = ""): boolean => STATES.ad.get(status)?.down !== undefined;

export const wishBehind = (status: string): Wish | undefined => STATES.ad.get(status)?.wish;

export const showsQuantity = (status: string, quantity: number): boolean =>
  wishBehind(status) === wishFor(quantity) || (quantity === 0 && isTakenDown(status));

/** What a person should know of the status, if anything. */
export function statusProblem(status: string): Problem | undefined {
  const { hidden } = STATES.ad.get(status) ?? { hidden: unknownStatus("ad", status) };
  return hidden === undefined ? undefined : { code: clip(status), message: hidden };
}

function campaignProblem(status: string): Problem | undefined {
  const { hidden } = STATES.campaign.get(status) ?? { hidden: unknownStatus("campaign", status) };
  return hidden === undefined ? undefined : { code: `campaign:${clip(status)}`, message: hidden };
}

export function stockOf(status: string, campaignStatus = "ACTIVE"): LiveStock {
  if (status === "PAUSED") return { quantity: 0 };
  if (status === "ACTIVE") {
    // The ad is as we set it, and must still be paused if it sells out before its campaign resumes.
    const offSale = campaignProblem(campaignStatus);
    return { quantity: 1, ...(offSale && { offSale }) };
  }
  const offSale = statusProblem(status);
  // A status that we do not know might end by itself too, so a sold-out ad in it is still paused.
  return isTakenDown(status) ? { quantity: 0, offSale } : { quantity: 0, setTo: 1, offSale };
}
