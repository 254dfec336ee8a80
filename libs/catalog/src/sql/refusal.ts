import { Refusal } from "@shelfsync/runtime";

/** Postgres gives the key as `Key (tenant_id, sku)=(acme, MUG) already exists.` A tenant's id has no comma. */
function whatExists(table = "rows", key = ""): string {
  const noun = table.replace(/s$/, "").replaceAll("_", " ");
  const [, values = ""] = /\(tenant_id, .+?\)=\([^,]*, (.*)\)/s.exec(key) ?? /\)=\((.*)\)/s.exec(key) ?? [];
  return `The ${[noun, values].join(" ").trim()} exists already.`;
}

/** What Postgres refused because of the values given, in words. The catalog names its constraints as sentences. */
export function asDatabaseRefusal(error: unknown): Refusal | undefined {
  const { code, constraint, column, message, table, detail: key } = error as Partial<Record<string, string>>;
  if (!code || !/^2[23]...$/.test(code)) return undefined;
  if (code === "23502") return new Refusal("refused", "refused", `${column ?? "A value"} is needed here.`);
  if (constraint?.endsWith("_pkey")) return new Refusal("conflict", "exists", whatExists(table, key));
  const detail = constraint ? `It breaks the rule that ${constraint.replaceAll("_", " ")}.` : (message ?? "");
  return new Refusal(
    code === "23505" ? "conflict" : "refused",
    constraint?.replaceAll("_", "-") ?? "refused",
    detail,
  );
}
