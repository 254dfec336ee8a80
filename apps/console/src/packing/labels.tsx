import { ApiError } from "@shelfsync/client";
import { chunk } from "es-toolkit";

import { call, saveFile } from "../api";
import { t } from "../language/text";
import { TwoLines } from "../ui/basics";
import { confirm, Declined, inform } from "../ui/overlays";
import { Table, wide } from "../ui/table";
import type { Order } from "./standing";

/** The most that the API puts in one file. */
const LABELS_PER_FILE = 200;

export async function downloadLabels(tenant: string, orders: readonly Order[]): Promise<string> {
  const batches = chunk(orders, LABELS_PER_FILE);
  let labelled = 0;
  for (const [index, batch] of batches.entries())
    labelled += await download(
      tenant,
      batch,
      batches.length > 1 ? `labels-${index + 1}.pdf` : "labels.pdf",
      orders.length,
    );
  return t("Downloaded the labels of {n, plural, one {# order} other {# orders}}.", { n: labelled });
}

/** Gives for how many orders it saved labels. */
async function download(
  tenant: string,
  orders: readonly Order[],
  name: string,
  selected: number,
): Promise<number> {
  try {
    const items = orders.map(({ account, orderId }) => ({ account, orderId }));
    const pdf = await call("POST /tenants/:tenant/orders/labels", { params: { tenant }, body: { items } });
    saveFile(name, pdf);
    return orders.length;
  } catch (error) {
    if (!(error instanceof ApiError) || error.problem.code !== "labels-missing") throw error;
    const missing = error.problem.errors ?? [];
    const rest = orders.filter(({ key }) => !missing.some(({ at }) => at === key));
    if (rest.length === orders.length) throw error;
    const title = t("No label for {n, plural, one {# order} other {# orders}}", {
      n: orders.length - rest.length,
    });
    const body = (
      <Table
        rows={missing}
        columns={{
          [t("Order")]: ({ at }) => (
            <TwoLines under={at.slice(0, at.indexOf("/"))}>{at.slice(at.indexOf("/") + 1)}</TwoLines>
          ),
          [t("Why")]: wide(({ detail }) => detail),
        }}
      />
    );
    if (rest.length > 0) {
      await confirm({ title, body, yes: t("Download the other {rest}", { rest: rest.length }) });
      return download(tenant, rest, name, selected);
    }
    if (selected > LABELS_PER_FILE)
      return confirm({ title, body, yes: t("Go on without them") }).then(() => 0);
    inform(title, body);
    throw new Declined();
  }
}
