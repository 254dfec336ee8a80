import { createHash } from "node:crypto";

import type { Permitted } from "./permissions";

export const SCOPES = ["operator", "tenant", "read-only"] as const;

export interface Caller extends Permitted {
  /** For a person, the id of the role under which they act. */
  readonly keyId: string;
  readonly isPerson?: true;
  readonly name: string;
  readonly scope: (typeof SCOPES)[number];
  /** Null for a key that sees every tenant. */
  readonly tenantId: string | null;
}

/** No tenant has an empty id. */
export const NOBODY: Caller = { keyId: "", name: "", scope: "read-only", tenantId: "", permissions: [] };

export const hashKey = (key: string): Buffer => createHash("sha256").update(key).digest();

/** How the history names a caller. */
export const actorOf = ({ isPerson, tenantId, name }: Caller): string =>
  `${isPerson ? "person" : "key"}:${tenantId === null ? "" : `${tenantId}/`}${name}`;

/** How the names of a seller's own keys and people begin. */
export const actorPrefixesOf = (tenantId: string): string[] => [`key:${tenantId}/`, `person:${tenantId}/`];
