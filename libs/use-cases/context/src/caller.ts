import { createHash } from "node:crypto";

import type { Permitted } from "./permissions";

export const SCOPES = ["operator", "tenant", "read-only"] as const;

export interface Caller extends Permitted {
  readonly keyId: string;
  readonly name: string;
  readonly scope: (typeof SCOPES)[number];
  /** Null for a key that sees every tenant. */
  readonly tenantId: string | null;
}

/** No tenant has an empty id. */
export const NOBODY: Caller = { keyId: "", name: "", scope: "read-only", tenantId: "", permissions: [] };

export const hashKey = (key: string): Buffer => createHash("sha256").update(key).digest();

/** How the history names a caller. */
export const actorOf = ({ tenantId, name }: Caller): string =>
  `key:${tenantId === null ? "" : `${tenantId}/`}${name}`;
