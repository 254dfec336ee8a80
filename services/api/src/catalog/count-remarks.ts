// Where a figure that was saved does something other than what it seems to say.

import { findUnmappedWarehouses, weighCounts, type FigureRow, type Sql } from "@shelfsync/catalog";

interface Figure extends FigureRow {
  readonly countedAt: string | null;
}

interface Remark {
  readonly code: "count-in-doubt" | "moved-since" | "unmapped-warehouse";
  readonly detail: string;
}

export async function remarksOn(
  sql: Sql,
  tenantId: string,
  figures: readonly Figure[],
): Promise<Map<Figure, Remark>> {
  const remarks = new Map<Figure, Remark>();
  const dated = figures.filter(({ countedAt }) => countedAt !== null);
  const counts = dated.map((figure) => ({ ...figure, countedAt: new Date(figure.countedAt ?? NaN) }));
  const weighed = dated.length > 0 ? await weighCounts(sql, tenantId, counts) : [];
  for (const [index, figure] of dated.entries()) {
    const { result = figure.onHand, doubtful = 0 } = weighed[index] ?? {};
    if (doubtful > 0)
      remarks.set(figure, {
        code: "count-in-doubt",
        detail: `${doubtful} unit(s) may have moved before or after this count, so the lower figure stands: ${result}. Count again to settle it.`,
      });
    else if (result !== figure.onHand)
      remarks.set(figure, {
        code: "moved-since",
        detail: `With what has shipped or come back since this count, ${result} are on hand.`,
      });
  }
  const unmapped = await findUnmappedWarehouses(sql, tenantId, [
    ...new Set(figures.map(({ warehouse }) => warehouse)),
  ]);
  for (const figure of figures.filter(({ warehouse }) => unmapped.includes(warehouse)))
    remarks.set(figure, {
      code: "unmapped-warehouse",
      detail: `Warehouse ${figure.warehouse} is not mapped to any marketplace, so this figure changes no offer. Check the name, or map it.`,
    });
  return remarks;
}
