import type { Catalog } from "./text";

export const parts = import.meta.glob<Catalog>("/src/**/nl.json", { eager: true, import: "default" });
