// No key, token or buyer's data is in a table, topic or log, as text or hex. That includes the addresses that were fetched.
// It cannot see: traces, and other encodings.

import type { Evidence } from "./evidence.ts";
import type { Findings } from "./findings.ts";

/** The sandbox puts this in every piece of a buyer's data. */
const BUYER_MARKER = "SYNTHETIC-BUYER";

/** A fact is one table, topic or log, searched for all of them, or one address. */
export function secretsStaySecret({ journal, texts }: Evidence, findings: Findings): void {
  for (const address of journal.addresses)
    findings.expect(address.includes(BUYER_MARKER), () => "An address was fetched that no search would find");
  // Postgres prints bytes in hex.
  const spellings = [...new Set([BUYER_MARKER, ...journal.secrets])].flatMap((secret) => [
    secret,
    Buffer.from(secret).toString("hex"),
  ]);
  for (const { source, text } of texts.filter(({ text }) => text !== "")) {
    const found = spellings.find((spelling) => text.includes(spelling));
    findings.expect(
      found === undefined,
      () =>
        `${source} holds ${found === BUYER_MARKER ? "a buyer's data" : `a secret that begins ${found?.slice(0, 6)}`}`,
    );
  }
}
