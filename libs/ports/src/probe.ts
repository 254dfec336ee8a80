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
