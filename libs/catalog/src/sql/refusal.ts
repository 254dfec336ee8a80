import { Refusal } from "@shelfsync/runtime";

/** Postgres gives the key as `Key (tenant_id, sku)=(acme, MUG) already exists.` A tenant's id has no comma. */
function whatExists({ table = "rows", detail = "", newKey }: Partial<Record<string, string>>): string {
  const noun = table.replace(/s$/, "").replaceAll("_", " ");
  const [, values] = /\(tenant_id, .+?\)=\([^,]*, (.*)\)/s.exec(detail) ?? /\)=\((.*)\)/s.exec(detail) ?? [];
  return `The ${[noun, values ?? newKey].join(" ").trim()} exists already.`;
}

/** For the failure of a write whose key a user chose. Under row-level security Postgres does not name that key. */
export const namingKey =
  (newKey: string) =>
  (error: unknown): never => {
    throw Object.assign(error as Error, { newKey });
  };

/** What Postgres refused because of the values given, in words. The catalog names its constraints as sentences. */
export function asDatabaseRefusal(error: unknown): Refusal | undefined {
  const fields = error as Partial<Record<string, string>>;
  const { code, constraint, column, message } = fields;
  if (!code || !/^2[23]...$/.test(code)) return undefined;
  if (code === "23502") return new Refusal("refused", "refused", `${column ?? "A value"} is needed here.`);
  if (constraint?.endsWith("_pkey")) return new Refusal("conflict", "exists", whatExists(fields));
  const detail = constraint ? `It breaks the rule that ${constraint.replaceAll("_", " ")}.` : (message ?? "");
  return new Refusal(
    code === "23505" ? "conflict" : "refused",
    constraint?.replaceAll("_", "-") ?? "refused",
    detail,
  );
}
