// The `terms` that an ad can have: how each is checked, where it lives in an ad, and its cells in a feed.
import { isNumericId } from "@shelfsync/ports";

import type { AdBody, ShippingOption } from "./ad";

interface Term {
  /** Completes "… must be". */
  readonly rule: string;
  accepts(value: string): boolean;
  read(ad: AdBody): string | undefined;
  write(ad: AdBody, value: string): Partial<AdBody>;
  /** By column. Absent where a feed has none. */
  readonly cells?: (value: string) => Readonly<Record<string, string>>;
}

export const isWebAddress = (text: string): boolean =>
  /^https?:\/\/\S+$/.test(text) && text.length <= 2048 && URL.canParse(text);

type Check = Pick<Term, "rule" | "accepts">;

const matching = (pattern: RegExp, rule: string): Check => ({
  rule,
  accepts: (value) => pattern.test(value),
});
const upTo = (length: number): Check => ({
  rule: `at most ${length} characters`,
  accepts: (value) => value.length <= length,
});
const centsOr = (word: string): Check =>
  matching(new RegExp(`^([1-9]\\d{0,11}|${word})$`), `whole cents or "${word}"`);
const POSTCODE = matching(/^[1-9]\d{3}[A-Z]{2}$/, "a postcode such as 1097DN");

const microsOf = (cents: string): string => (/^\d/.test(cents) ? `${cents}0000` : cents.toUpperCase());

function centsOf(micros: string | undefined): string | undefined {
  if (micros === undefined || !/^\d+$/.test(micros)) return micros?.toLowerCase();
  const digits = micros.padStart(5, "0");
  return `${digits.slice(0, -4)}.${digits.slice(-4)}`.replace(/\.?0*$/, "");
}

const plain = (name: "sellerName" | "phoneNumber" | "postcode"): Pick<Term, "read" | "write"> => ({
  read: (ad) => ad[name],
  write: (_ad, value) => ({ [name]: value }),
});

const link = (name: "url" | "displayUrl", column: string): Omit<Term, keyof Check> => ({
  read: (ad) => ad.links?.[name],
  write: (ad, value) => ({ links: { ...ad.links, [name]: value } }),
  cells: (value) => ({ [column]: value }),
});

const budget = (period: "daily" | "total"): Term => ({
  ...centsOr("unlimited"),
  read: (ad) => centsOf(ad.budgets?.[period]?.limitMicros),
  write: ({ budgets }, value) => ({
    budgets: { ...budgets, [period]: { limitMicros: microsOf(value) } },
  }),
  cells: (value) => ({ [`${period} budget`]: value === "unlimited" ? "" : value }),
});

const optionOf = (ad: AdBody, type: string): ShippingOption | undefined =>
  ad.shippingOptions.find((option) => option.type === type);

const withOption = (ad: AdBody, option: ShippingOption): Partial<AdBody> => ({
  shippingOptions: optionOf(ad, option.type)
    ? ad.shippingOptions.map((old) => (old.type === option.type ? option : old))
    : [...ad.shippingOptions, option],
});

export const TERMS: ReadonlyMap<string, Term> = new Map(
  Object.entries<Term>({
    url: {
      rule: "an HTTP(S) address of up to 2048 characters",
      accepts: isWebAddress,
      ...link("url", "url"),
    },
    displayUrl: { ...upTo(256), ...link("displayUrl", "vanity url") },
    sellerName: { ...upTo(60), ...plain("sellerName"), cells: (value) => ({ "seller name": value }) },
    phoneNumber: { ...upTo(32), ...plain("phoneNumber"), cells: (value) => ({ "phone number": value }) },
    postcode: { ...POSTCODE, ...plain("postcode") },
    shipping: {
      ...matching(/^(0|[1-9]\d{0,8}):(1d|2d-5d|6d-10d)$/, "cents, a colon, and 1d, 2d-5d or 6d-10d"),
      read(ad) {
        const option = optionOf(ad, "SHIP");
        return option && `${option.costCents ?? 0}:${option.time ?? ""}`;
      },
      write(ad, value) {
        const [cents, time] = value.split(":");
        return withOption(ad, { type: "SHIP", costCents: cents, time });
      },
      cells: (shipping) => ({ shipping }),
    },
    pickupLocation: {
      ...POSTCODE,
      read: (ad) => optionOf(ad, "PICKUP")?.pickupLocation,
      write: (ad, pickupLocation) => withOption(ad, { type: "PICKUP", pickupLocation }),
      cells: (value) => ({ "pickup location": value }),
    },
    cpcCents: {
      ...centsOr("automatic"),
      read: (ad) => centsOf(ad.bidMicros),
      write: (_ad, value) => ({ bidMicros: microsOf(value) }),
      cells: (cpc) => (cpc === "automatic" ? { autobid: "TRUE", cpc: "" } : { autobid: "FALSE", cpc }),
    },
    dailyBudgetCents: budget("daily"),
    totalBudgetCents: budget("total"),
    campaignId: {
      rule: "a campaign's number",
      accepts: isNumericId,
      read: (ad) => ad.campaignId,
      write: (_ad, campaignId) => ({ campaignId }),
    },
  }),
);
