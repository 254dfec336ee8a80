import type { Content, Price } from "@shelfsync/domain";

import type { Offer } from "./account";
import type { Send } from "./connection";
import type { Write, Writer } from "./writer";

export type { Content };

/**
 * A listing's content in a marketplace's terms, as text by field name. It is stored, compared and shown to
 * people. It holds all that a write needs and nothing that can change while the meaning stays, such as a
 * schema's version. A field that is absent is left alone. Photos go by the name `photos`.
 */
export type Fields = Readonly<Record<string, string>>;

export interface Problem {
  readonly code: string;
  readonly message: string;
}

/** Pure. It loses nothing: what does not fit is a problem, and is never cut short. */
export type RenderContent = (content: Content) => { readonly fields: Fields } | { readonly problem: Problem };

/** Its target is the offer's id. */
export interface ContentWrite extends Write {
  readonly fields: Fields;
}

export type ContentWriter = Writer<ContentWrite>;

export interface ContentReader {
  /** How many listings to ask for at once. */
  readonly maxItems: number;
  /**
   * What each listing shows for the fields asked, spelt as rendering spells them, and "" for one that it lacks.
   * Fields that cannot be read or compared are left out, and so are listings that do not exist.
   */
  read(listings: readonly ContentWrite[]): Promise<ReadonlyMap<string, Fields>>;
}

export interface NewOffer {
  readonly sku: string;
  readonly content: Content;
  /** Already rounded, and past the guards. */
  readonly price: Price;
}

export interface Publisher {
  /**
   * Creates an offer with nothing on sale, or returns the one that this SKU already has, so it is safe to repeat
   * after an unknown outcome. Writes go through `send`. Throws a VendorError: `refused` if a person must act.
   * `pending` means accepted and not yet to be seen, so ask again.
   */
  publish(offer: NewOffer, send: Send): Promise<Offer | "pending">;
}
