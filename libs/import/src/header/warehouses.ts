// A header of two tiers can give each warehouse a column: its name is above or below the name of the stock.
import { isCode } from "../codes";
import { COLUMN_NAMES, namesIn, squash } from "../column-names";
import { TOTAL } from "../total-words";
import { isStockName, type Tiers } from "./tiers";

export interface StockColumn {
  readonly index: number;
  readonly warehouse: string;
}

/** What reports put beside the stock and the price, under or over the same name. */
const OTHER_FIGURE =
  /^(?:в )?резерв(?:е|ы)?(?!\p{L})|^(?:приход|расход|начальный|ожидается|отгружается|в пути|заказано|сумма|стоимость|опт|оптовая|старая|минимальн..|закупочная|закупк[аи]|себестоимость|дилерская|продано|cost|purchase|dealer|inkoop|reserved|incoming|opening|sold|value|wholesale|old|min|minimum|gereserveerd|besteld)(?!\p{L})/iu;
const SURE_STOCK_NAMES = namesIn(COLUMN_NAMES.on_hand.sure);

export const isOtherFigure = (name: string): boolean => OTHER_FIGURE.test(name);

/** Empty unless there are two or more. */
export function findStockColumns(parts: Tiers["parts"]): StockColumn[] {
  const found = parts.flatMap((names, index) => {
    const label = names.findLast((name) => !isStockName(name));
    const stockName = names.findLast(isStockName);
    if (!label || !stockName || !isCode(label) || TOTAL.test(label) || names.some(isOtherFigure)) return [];
    return [{ index, warehouse: label, isSure: SURE_STOCK_NAMES.includes(squash(stockName)) }];
  });
  const byWarehouse = [...Map.groupBy(found, ({ warehouse }) => warehouse).values()];
  // As in a header of one tier, a sure name goes before a loose one, and two of a kind are ambiguous.
  const best = byWarehouse.map((rivals) =>
    rivals.some(({ isSure }) => isSure) ? rivals.filter(({ isSure }) => isSure) : rivals,
  );
  return best.length > 1 && best.every((rivals) => rivals.length === 1) ? best.flat() : [];
}
