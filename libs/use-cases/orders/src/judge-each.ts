import { judgeItems, rejection, type ParsedItems, type Verdict, type Verdicts } from "@shelfsync/catalog";
import { Refusal } from "@shelfsync/runtime";

/** Like `judgeItems`, for a judge that rejects an item by throwing a Refusal. */
export function judgeEach<Item>(items: ParsedItems<Item>, judge: (item: Item) => Verdict): Verdicts {
  return judgeItems(items, (item) => {
    try {
      return judge(item);
    } catch (error) {
      if (error instanceof Refusal) return rejection(error.code, error.message);
      throw error;
    }
  }).reply;
}
