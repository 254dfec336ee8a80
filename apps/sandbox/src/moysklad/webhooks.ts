import { randomUUID } from "node:crypto";

import { z } from "zod";

import { ok, parseOrRefuse, type Call, type Reply } from "../core/call";
import { push } from "../core/push";
import type { Table } from "../core/store";
import { MINUTE_MS } from "../core/time";
import { failure, HOST, idOf, metaOf, moscowTime, page, ROOT, type Company } from "./wire";

const MOST_OF_A_TYPE = 5;
const TRIES = 4;
const ANSWER_WITHIN_MS = 1500;

const hookFields = z.object({
  url: z.url({ protocol: /^https?$/ }).max(255),
  stockType: z.literal("stock"),
  reportType: z.enum(["all", "bystore"]),
  enabled: z.boolean().default(true),
});
type Hook = z.infer<typeof hookFields> & { readonly id: string };

const describe = (hook: Hook): object => ({ meta: metaOf("webhookstock", hook.id), ...hook });

export class StockWebhooks {
  private readonly hooks: Table<Hook>;
  private isGathering = false;

  constructor(private readonly company: Company) {
    this.hooks = company.table("webhooks");
  }

  list(call: Call): Reply {
    return page(call, [...this.hooks.rows.values()], describe);
  }

  /** Without an id, it makes one. */
  save(call: Call, id?: string): Reply {
    if (!this.company.behaviour.paidPlan)
      return failure(403, 30_006, "Ваш тарифный план не позволяет создавать или обновлять веб-хуки");
    const former = id === undefined ? {} : this.hooks.rows.get(id);
    if (!former) return failure(404, 1021, "Объект не найден");
    const fields = parseOrRefuse(hookFields, { ...former, ...(call.body as object) }, (why) =>
      failure(412, 30_005, `Ошибка сохранения webhook: ${why}`),
    );
    const alike = [...this.hooks.rows.values()].filter(
      (other) => other.id !== id && other.reportType === fields.reportType,
    );
    if (alike.some(({ url }) => url === fields.url))
      return failure(
        412,
        30_003,
        "Ошибка сохранения webhook: webhook с данным набором параметров уже существует",
      );
    if (alike.length >= MOST_OF_A_TYPE)
      return failure(412, 30_007, "Нельзя создать больше '5' веб-хуков одинакового типа на одну сущность");
    const hook = { ...fields, id: id ?? randomUUID() };
    if (!call.ignored) this.hooks.put(hook.id, hook);
    return ok(describe(hook));
  }

  /** One notification tells of a minute's changes. */
  stockMoved(): void {
    if (this.isGathering) return;
    this.isGathering = true;
    const since = moscowTime(this.company.now()).slice(0, 19);
    setTimeout(() => {
      this.isGathering = false;
      for (const hook of this.hooks.rows.values())
        if (hook.enabled && this.company.behaviour.paidPlan) void this.notify(hook, since);
    }, this.company.scaled(MINUTE_MS)).unref();
  }

  private async notify({ url, stockType, reportType }: Hook, since: string): Promise<void> {
    const target = new URL(url);
    target.searchParams.set("requestId", randomUUID());
    const reportUrl = `https://${HOST}${ROOT}/report/stock/${reportType}/current?changedSince=${since}`;
    const json = JSON.stringify({
      accountId: idOf(this.company, "account", ""),
      stockType,
      reportType,
      reportUrl,
    });
    for (let tries = 0; tries < TRIES; tries++) {
      const answer = await push(target.href, json, ANSWER_WITHIN_MS);
      if (!answer || answer.status === 200 || answer.status === 204) return;
    }
  }
}
