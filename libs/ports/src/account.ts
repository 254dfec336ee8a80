import type { Connection } from "./connection";

type Fields = Connection["credentials"];

export interface CredentialField {
  readonly name: string;
  /** What the marketplace's portal calls it. */
  readonly label: string;
  readonly optional?: true;
  /** The values allowed, where they are few. */
  readonly choices?: readonly { readonly value: string; readonly label: string }[];
}

/** OAuth's code grant, by which a seller lets our application in without handing over a key. */
export interface Consent {
  /** The fields of the application, as registered with the vendor. They are the operator's settings. */
  readonly applicationFields: readonly string[];
  /** Optional settings of the application, each "true" or "false". */
  readonly applicationFlags?: readonly string[];
  /** The credential fields that a person chooses beforehand. None is a secret. */
  readonly chosenFields: readonly string[];
  /** How long a consent lasts, where the vendor ends it. */
  readonly lifetimeMs?: number;
  /** The seller's page. `fields` has both kinds; only the application's id goes into the address. */
  page(fields: Fields, state: string, redirectUri: string): { host: string; path: string; query: Fields };
  /** Trades what the seller's browser brought back for the account's credentials. The connection has `fields`. */
  redeem(connection: Connection, callback: Fields, redirectUri: string): Promise<Fields>;
}

interface SellerIdentity {
  /** The vendor's id of the seller. Limits are counted against it, so it can be connected only once. */
  readonly sellerId: string;
  readonly credentialsExpireAt?: Date;
}

export interface Location {
  readonly id: string;
  readonly name: string;
}

export interface Offer {
  /** The id by which stock writes and order lines name the offer. */
  readonly offerId: string;
  /** The seller's own code for it, as the marketplace has it. */
  readonly sellerSku: string;
  /** The slot that sets its price, if it has one. Offers can share one. */
  readonly priceTarget: string | null;
  /** The same goods in a further store, with a price and content of its own and the stock of the offer with its sellerSku. */
  readonly sharesStock?: true;
  readonly title?: string;
  /** As the marketplace spells them. */
  readonly barcodes?: readonly string[];
  /** Items in one unit sold, where the marketplace has a field for that. */
  readonly packSize?: number;
}

/** What connecting an account and linking its listings need. */
export interface AccountDirectory {
  /** Throws a VendorError of kind `account` that says what is wrong with the credentials. */
  identify(now: Date): Promise<SellerIdentity>;
  /** The seller's own warehouses, which take stock writes. */
  locations(): Promise<readonly Location[]>;
  /** Every offer that is not archived, a page at a time. */
  offers(): AsyncIterable<readonly Offer[]>;
  /** Those of these that `offers` would give, where the marketplace can be asked for single ones. */
  lookUp?(offerIds: readonly string[]): Promise<readonly Offer[]>;
}

/** One of the reads that Shelfsync relies on, as `shelfsync doctor` tries it. It changes nothing. */
export interface Probe {
  /** The method and path, as the vendor's documents spell them. */
  readonly call: string;
  /** What Shelfsync reads with it, such as "New orders". */
  readonly purpose: string;
  /** The scope or role that it needs, as the vendor's portal names it. */
  readonly needs?: string;
  /**
   * Makes that read with the client's own request and schema, and asks for little. The doctor compares the reply
   * with the schema itself. Gives any further differences, such as a state that we do not know, without a buyer's data.
   * Throws a VendorError, or NotTried. Probes run in order, so one may use ids that an earlier one found.
   */
  run(now: Date): Promise<readonly string[] | undefined>;
}

/** The read cannot be made now, as when the account has no order to ask about. The message says why. */
export class NotTried extends Error {
  override readonly name = "NotTried";
}
