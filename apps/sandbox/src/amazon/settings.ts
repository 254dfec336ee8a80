import { z } from "zod";

import { type Account, commonSwitches } from "../core/account";
import { isLoopback } from "../core/push";

export const STORES = {
  NL: { id: "A1805IZSGTT6HS", currency: "EUR", languages: ["nl_NL"], domain: "amazon.nl" },
  BE: { id: "AMEN7PMS3EDWL", currency: "EUR", languages: ["fr_BE", "nl_BE"], domain: "amazon.com.be" },
  DE: { id: "A1PA6795UKMFR9", currency: "EUR", languages: ["de_DE"], domain: "amazon.de" },
  FR: { id: "A13V1IB3VIYZZH", currency: "EUR", languages: ["fr_FR"], domain: "amazon.fr" },
  SE: { id: "A2NODRKZP88ZB9", currency: "SEK", languages: ["sv_SE"], domain: "amazon.se" },
  UK: { id: "A1F83G8C2ARO7P", currency: "GBP", languages: ["en_GB"], domain: "amazon.co.uk" },
} as const;

const country = z.enum(["NL", "BE", "DE", "FR", "SE", "UK"]);
export type Country = z.infer<typeof country>;

export const switches = commonSwitches.extend({
  /** The first is the home store. */
  stores: z.tuple([country], country).default(["NL"]),
  /** Accounts with the same name here share a client id and its ceilings. */
  application: z.string().min(1).optional(),
  /** Whether pending orders come off a new quantity. */
  pendingOrders: z.enum(["ignored", "deducted"]).default("ignored"),
  mergesPrices: z.boolean().default(false),
  /** A `replace` erases the entries of other audiences and languages. */
  replaceDropsOthers: z.boolean().default(false),
  /** `refuseStock` and `refusePrice` come as issues after ACCEPTED. */
  lateRefusals: z.boolean().default(false),
  compressed: z.boolean().default(true),
  reportCharset: z.enum(["Cp1252", "UTF-8"]).default("Cp1252"),
  /** `fatal` applies the first half of the file. */
  feedOutcome: z.enum(["done", "fatal", "cancelled", "bad-header"]).default("done"),
  titleMaxBytes: z.int().positive().default(200),
  /** Names by id. */
  shippingTemplates: z.record(z.string(), z.string()).default({ "legacy-template-id": "Migrated Template" }),
  /** A cancelled order shows what had left only in its packages. */
  cancelClearsFulfilled: z.boolean().default(false),
  /** A `pending` order waits for its payment until the action `pack`. */
  newOrders: z.enum(["paid", "pending"]).default("paid"),
  /** Every order is in the Ship+ programme, whose labels must be bought from Amazon. */
  shipPlus: z.boolean().default(false),
  /** Whether an order shows a package under the seller's reference, or under an id of Amazon's. */
  packageIds: z.enum(["sellers", "amazons"]).default("sellers"),
  /** Without the Direct-to-Consumer Delivery role, a request for an address is denied, or gets only a part of it. */
  addresses: z.enum(["shown", "denied", "withheld"]).default("shown"),
  /** The URLs of the SQS queues that the application has made destinations of. */
  sqsQueues: z.array(z.string().refine(isLoopback, "must be a URL on this machine")).optional(),
});
export type Switches = z.infer<typeof switches>;
export type AmazonAccount = Account<Switches>;

export const editedTraits = z.strictObject({
  /** The store that `title` and the prices are for; the listing's first by default. */
  store: country.optional(),
  title: z.string().min(1).optional(),
  attributes: z.record(z.string(), z.array(z.record(z.string(), z.unknown()))).optional(),
  salePriceMinor: z.int().positive().optional(),
  minPriceMinor: z.int().positive().optional(),
  businessPriceMinor: z.int().positive().optional(),
  handlingDays: z.int().positive().optional(),
  fba: z.boolean().optional(),
  /** The seller's quantity stands beside FBA. Where it is `hidden`, only `attributes` shows it. */
  besideFba: z.enum(["listed", "hidden"]).optional(),
  supplySourceQuantity: z.int().nonnegative().optional(),
  alwaysAvailable: z.boolean().optional(),
  suppressed: z.boolean().optional(),
  /** Writes change `attributes` but not the live quantity. */
  stuckQuantity: z.boolean().optional(),
});
export const newTraits = editedTraits.extend({ stores: z.array(country).min(1).optional() });
export type Traits = z.infer<typeof newTraits>;
