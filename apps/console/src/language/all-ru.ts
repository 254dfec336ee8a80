import type { Catalog } from "./text";

export const parts = import.meta.glob<Catalog>("/src/**/ru.json", { eager: true, import: "default" });
