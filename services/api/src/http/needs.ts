// What a route asks of its caller. The guard enforces it, and the OpenAPI document shows it.

import { namePermissions, type Permission } from "@shelfsync/context";

export interface Demands {
  /** A `writer` is any key but a read-only one. Every route but a GET needs one, without saying so. */
  readonly scope?: "writer" | "operator";
  readonly all?: readonly Permission[];
  /** The request's content decides. These let a caller in, and the handler requires that of each thing it would change. */
  readonly oneOf?: readonly Permission[];
}

/** A `public` route has a proof of its own, and a caller with no rights. `any-key` is for plain reads, never for a write. */
export type Needs = "public" | "any-key" | Permission | Demands;

/** An operator's key with `settings`, and with these. */
export const operator = (...more: Permission[]): Demands => ({
  scope: "operator",
  all: ["settings", ...more],
});

export const byContent = (...oneOf: Permission[]): Demands => ({ oneOf });

export function demandsOf(needs: Exclude<Needs, "public">): Demands {
  if (needs === "any-key") return {};
  return typeof needs === "string" ? { all: [needs] } : needs;
}

export function describeNeeds(needs: Needs): string {
  if (needs === "public") return "Needs no key.";
  const { scope, all, oneOf } = demandsOf(needs);
  const sentences = [
    scope === "operator" && "Needs an operator's key.",
    scope === "writer" && "A read-only key may not ask for this.",
    all && `Needs ${namePermissions(all, "and")}.`,
    oneOf && `Needs ${namePermissions(oneOf, "or")}, and those of what the request would change.`,
  ];
  return sentences.filter(Boolean).join(" ") || "Needs no permission.";
}
