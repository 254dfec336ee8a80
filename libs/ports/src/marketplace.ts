import type { AccountDirectory, Consent, CredentialField, Probe } from "./account";
import type { Connection } from "./connection";
import type { ContentReader, ContentWriter, Publisher, RenderContent } from "./content";
import type { OfferFeed } from "./feed";
import type { Fulfilment } from "./fulfilment";
import type { NotificationQueue, Notifications } from "./notifications";
import type { OrderFeed, ReturnFeed } from "./orders";
import type { PriceReader, PriceRules, PriceWriter } from "./prices";
import type { StockReader, StockWriter } from "./stock";

/**
 * All that Shelfsync knows of a marketplace. `libs/marketplaces/NAME/src/index.ts` exports one, and
 * `libs/registry/src/list.ts` lists it. Its request limits are in `limits.ts` beside it. A client keeps four rules:
 *
 * 1. Every request goes through the `Connection`, and names the limits that it counts against.
 * 2. Every request that changes something goes through the `send` that it is handed, so the kill switch can stop it.
 * 3. Only evidence confirms a write. An item that a reply leaves out, or a timeout, is `unknown` (G3).
 * 4. A state that it does not know frees no stock, and goes to a person as an `UnclearItem`.
 *
 * Each function below makes a port for one account. It throws a VendorError of kind `account` if the credentials
 * are malformed.
 */
export interface Marketplace {
  /** Its folder's name, which is also its name in tables, topics, metrics and the API. */
  readonly name: string;
  readonly displayName: string;

  // Connecting an account: account.ts
  readonly credentialFields: readonly CredentialField[];
  /** The credential fields that identify rather than authorise. All others are treated as secrets. */
  readonly publicCredentialFields: readonly string[];
  readonly consent?: Consent;
  directory(connection: Connection): AccountDirectory;
  /** Every read that the other ports make. */
  probes(connection: Connection): readonly Probe[];

  // Stock and prices: stock.ts, prices.ts, and writer.ts for what all writers share
  stockWriter(connection: Connection): StockWriter;
  stockReader(connection: Connection): StockReader;
  readonly priceRules: PriceRules;
  priceWriter(connection: Connection): PriceWriter;
  priceReader(connection: Connection): PriceReader;

  // Orders, both or neither: orders.ts
  orderFeed?(connection: Connection): OrderFeed;
  returnFeed?(connection: Connection): ReturnFeed;
  /** How far its feed's coverage stays behind at best, if it will not list the newest orders. */
  readonly orderLagMs?: number;
  /** How far its orders may be behind before an alert fires, if that is not five minutes. */
  readonly orderLagLimitMs?: number;

  /** Shipping and cancelling: fulfilment.ts */
  fulfilment?(connection: Connection): Fulfilment;
  /** Cues for early polls: notifications.ts */
  notifications?(connection: Connection): Notifications;
  /** Opens the queue at an address that the operator has set. */
  notificationQueue?(url: string): NotificationQueue;

  // Content, all four or none: content.ts
  readonly renderContent?: RenderContent;
  contentWriter?(connection: Connection): ContentWriter;
  contentReader?(connection: Connection): ContentReader;
  publisher?(connection: Connection): Publisher;

  /** For a marketplace that fetches a file from us: feed.ts. Undefined for an account that is written to by calls. */
  offerFeed?(connection: Connection): OfferFeed | undefined;
}

// For code that needs only some of the ports, or needs optional ones to be there.
type Has<Port extends keyof Marketplace> = Required<Pick<Marketplace, Port | "publicCredentialFields">>;
export type HasCredentials = Has<never>;
export type HasDirectory = Has<"credentialFields" | "directory" | "probes"> & Pick<Marketplace, "consent">;
export type HasStock = Has<"stockWriter" | "stockReader">;
export type HasPrices = Has<"priceRules" | "priceWriter" | "priceReader">;
export type HasOrders = Has<"orderFeed" | "returnFeed">;
export type HasContent = Has<"renderContent" | "contentWriter" | "contentReader" | "publisher">;
export type HasFeed = Has<"offerFeed">;
