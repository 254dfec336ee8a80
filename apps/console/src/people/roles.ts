import { t } from "../language/text";
import type { Role } from "../session";

export const ROLES: Readonly<Record<Role, { label: string; hint: string }>> = {
  viewer: { label: t("Viewer"), hint: t("Sees all but buyers' addresses, and changes nothing.") },
  warehouse: { label: t("Warehouse worker"), hint: t("Ships orders and sets stock.") },
  manager: { label: t("Manager"), hint: t("Also changes prices and content, approves, and reads reports.") },
  admin: { label: t("Admin"), hint: t("Also connects accounts and changes settings.") },
  operator: { label: t("Operator"), hint: t("Changes every seller, and manages people and keys.") },
};
