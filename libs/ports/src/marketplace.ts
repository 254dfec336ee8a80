import type { AccountDirectory, Consent, CredentialField } from "./account";
import type { Connection } from "./connection";
import type { ContentReader, ContentWriter, Publisher, RenderContent } from "./content";
import type { OfferFeed } from "./feed";
import type { OrderFeed, ReturnFeed } from "./orders";
import type { PriceReader, PriceRules, PriceWriter } from "./prices";
import type { Probe } from "./probe";
import type { StockReader, StockWriter } from "./stock";

// A marketplace's package exports one object that satisfies those of these that it has. Each service asks
// for its own alone. A factory throws a VendorError of kind `account` if the credentials are malformed.

export interface HasCredentials {
  /** The credential fields that identify rather than authorise. All others are treated as secrets. */
  readonly publicCredentialFields: readonly string[];
}

export interface HasDirectory extends HasCredentials {
  readonly credentialFields: readonly CredentialField[];
  readonly consent?: Consent;
  directory(connection: Connection): AccountDirectory;
  /** Every read that this marketplace's ports make. */
  probes(connection: Connection): readonly Probe[];
}

export interface HasStock extends HasCredentials {
  stockWriter(connection: Connection): StockWriter;
  stockReader(connection: Connection): StockReader;
}

export interface HasOrders extends HasCredentials {
  orderFeed(connection: Connection): OrderFeed;
  returnFeed(connection: Connection): ReturnFeed;
}

export interface HasPrices extends HasCredentials {
  readonly priceRules: PriceRules;
  priceWriter(connection: Connection): PriceWriter;
  priceReader(connection: Connection): PriceReader;
}

export interface HasContent extends HasCredentials {
  readonly renderContent: RenderContent;
  contentWriter(connection: Connection): ContentWriter;
  contentReader(connection: Connection): ContentReader;
  publisher(connection: Connection): Publisher;
}

export interface HasFeed extends HasCredentials {
  /** Undefined for an account that is written to by calls. */
  offerFeed(connection: Connection): OfferFeed | undefined;
}

/** All that Shelfsync knows of a marketplace. Its package exports one, and `libs/registry` lists them. */
export interface Marketplace
  extends
    HasDirectory,
    HasStock,
    HasPrices,
    Partial<Omit<HasOrders & HasContent & HasFeed, keyof HasCredentials>> {
  /** Its folder's name, which is also its name in tables, topics, metrics and the API. */
  readonly name: string;
  readonly displayName: string;
}
