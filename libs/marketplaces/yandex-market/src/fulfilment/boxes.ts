// An order's layout. Writing one replaces the last, and its labels must then be printed again.
import { jsonInteger, type WriteStep } from "@shelfsync/ports";
import { sumBy } from "es-toolkit";

import type { Api } from "../api";
import { LIMITS } from "../limits";
import { openUnits } from "../order";
import { type CodesByItem, heldCodes } from "./codes";
import { type BoxItem, type FullOrder, orderPath, writeStep } from "./steps";

const unitsIn = ({ fullCount, partialCount }: BoxItem): number =>
  partialCount ? Number(partialCount.current === 1) : (fullCount ?? 0);

/** The seller's boxes, if they still hold the order's units, and else one box for all. */
function boxesOf({ items, delivery }: FullOrder): BoxItem[][] {
  const boxes = (delivery.boxesLayout ?? []).map((box) => box.items);
  const entries = Map.groupBy(boxes.flat(), ({ id }) => id);
  if (items.every((item) => sumBy(entries.get(item.id) ?? [], unitsIn) === openUnits(item))) return boxes;
  const all = items.map((item) => ({
    id: item.id,
    fullCount: openUnits(item),
    partialCount: undefined,
    instances: heldCodes(item).slice(0, openUnits(item)),
  }));
  return [all.filter(({ fullCount }) => fullCount > 0)];
}

/** It never allows units to be removed, so Yandex refuses a layout that lacks any. */
export function boxesStep(api: Api, order: FullOrder, codes: CodesByItem): WriteStep {
  const dealt = new Map<string, number>();
  /** A unit that travels in parts has its code in the box of each. */
  function deal({ id, fullCount = 1, partialCount, instances }: BoxItem): BoxItem["instances"] {
    const part = partialCount?.current ?? 1;
    const from = dealt.get(`${id}/${part}`) ?? 0;
    const to = from + (partialCount ? 1 : fullCount);
    dealt.set(`${id}/${part}`, to);
    const some = codes.get(id)?.slice(from, to) ?? instances;
    return some?.length ? some : undefined;
  }
  const boxes = boxesOf(order).map((entries) => ({
    items: entries.map((entry) => ({ ...entry, id: jsonInteger(entry.id), instances: deal(entry) })),
  }));
  return writeStep(api, "boxes", {
    method: "PUT",
    path: `${orderPath(order)}/boxes`,
    body: { boxes },
    limit: LIMITS.boxes,
  });
}
