import { useState, type ReactNode } from "react";

import { call, usePaged, type Item, type Seller } from "../api";
import { count, dateTime, money, percent } from "../format";
import { rich, t } from "../language/text";
import { useAddress } from "../router";
import { Action, DialogButton, Form } from "../ui/actions";
import { Badge, Card, Page, Status } from "../ui/basics";
import { Choice, Input, Select, SLUG_HINT, Tabs, TextArea } from "../ui/fields";
import { confirm, inform } from "../ui/overlays";
import { numeric, PagedTable, wide } from "../ui/table";

type Promotion = Item<"GET /tenants/:tenant/promotions">;

const offerOf = ({ percentOff, listPriceMinor }: Partial<Promotion>, currency: string): string =>
  typeof percentOff === "number"
    ? t("{percent} off", { percent: percent(percentOff, 3) })
    : t("List price {price}", { price: money(listPriceMinor, currency) });

const stateOf = ({ startsAt, endsAt }: Promotion): string =>
  Date.parse(endsAt) <= Date.now() ? "ended" : Date.parse(startsAt) <= Date.now() ? "running" : "scheduled";

export function PromotionsPage({ seller }: { seller: Seller }): ReactNode {
  const tenant = seller.id;
  const ended = useAddress().query.tab === "ended";
  const list = usePaged("GET /tenants/:tenant/promotions", { params: { tenant }, query: { ended } });
  return (
    <Page
      title={t("Promotions")}
      about={t("They apply on all of the seller's accounts. Times are in {timeZone}.", {
        timeZone: seller.timeZone,
      })}
      actions={
        <DialogButton needs="prices" label={t("Schedule a promotion")} variant="primary">
          <PromotionForm seller={seller} />
        </DialogButton>
      }
    >
      <Card
        title={t("Latest start first")}
        actions={
          <Tabs
            name="tab"
            label={t("Promotions")}
            options={{ "": t("Running and scheduled"), ended: t("Ended") }}
          />
        }
      >
        <PagedTable
          list={list}
          keyOf={({ id }) => id}
          empty={ended ? t("No promotion has ended.") : t("No promotion is running or scheduled.")}
          columns={{
            [t("Name")]: wide((row) => (
              <>
                {row.id} {!row.checked && <Badge tone="warn">{t("Not checked: guards may hold it")}</Badge>}
              </>
            )),
            [t("State")]: (row) => <Status is={stateOf(row)} />,
            [t("Offer // of a promotion")]: (row) => offerOf(row, seller.currency),
            [t("Products")]: numeric((row) => count(row.products)),
            [t("Starts")]: (row) => dateTime(row.startsAt, seller.timeZone),
            [t("Ends")]: (row) => dateTime(row.endsAt, seller.timeZone),
            Actions: (row) =>
              !ended && (
                <Action
                  needs="prices"
                  ask={{
                    title: t("End {id}?", { id: row.id }),
                    yes: t("End it"),
                    danger: true,
                    body: t(
                      "The regular price applies to its {n, plural, one {# product} other {# products}} from now.",
                      { n: row.products },
                    ),
                  }}
                  run={() =>
                    call("DELETE /tenants/:tenant/promotions/:id", { params: { tenant, id: row.id } }).then(
                      () => t("{id} is ended.", { id: row.id }),
                    )
                  }
                >
                  {stateOf(row) === "running" ? t("End now") : t("Call off")}
                </Action>
              ),
          }}
        />
      </Card>
    </Page>
  );
}

function PromotionForm({ seller }: { seller: Seller }): ReactNode {
  const [isPercent, setPercent] = useState(true);
  const [isAll, setAll] = useState(false);
  return (
    <Form
      submit={t("Review")}
      run={async (entries) => {
        const skus = isAll ? ("all" as const) : entries.lines("skus");
        const offer = isPercent
          ? { percentOff: entries.percent("offer") }
          : { listPriceMinor: entries.money("offer", seller.currency) };
        const [id, start, end] = [entries.text("id"), entries.text("start"), entries.text("end")];
        const terms = {
          offer: <strong>{offerOf(offer, seller.currency)}</strong>,
          start: dateTime(`${start}Z`, "UTC"),
          end: dateTime(`${end}Z`, "UTC"),
          timeZone: seller.timeZone,
        };
        await confirm({
          title: t("Schedule {id}?", { id }),
          yes: t("Schedule"),
          body: (
            <p>
              {skus === "all"
                ? rich("{offer} for every listed product, from {start} to {end} in {timeZone}.", terms)
                : rich(
                    "{offer} for {n, plural, one {# product} other {# products}}, from {start} to {end} in {timeZone}.",
                    { ...terms, n: skus.length },
                  )}
            </p>
          ),
        });
        const body = {
          id,
          skus,
          start,
          end,
          ...offer,
          allowLargeSteps: entries.has("large"),
          maxDelayMinutes: entries.whole("delay"),
        };
        const { delivery } = await call("POST /tenants/:tenant/promotions", {
          params: { tenant: seller.id },
          body,
        });
        inform(
          t("{id} is scheduled", { id }),
          delivery.map((line) => <p key={line}>{line}</p>),
        );
      }}
    >
      <Input label={t("Name")} name="id" required wide hint={SLUG_HINT} />
      <Select
        label={t("Kind")}
        options={[
          ["percent", t("A percentage off")],
          ["price", t("Another list price")],
        ]}
        onChange={({ target }) => setPercent(target.value === "percent")}
      />
      <Input
        key={String(isPercent)}
        label={isPercent ? t("Percentage") : t("List price")}
        name="offer"
        inputMode="decimal"
        unit={isPercent ? "%" : seller.currency}
        required
      />
      <Input
        label={t("Starts")}
        name="start"
        type="datetime-local"
        required
        hint={t("In {timeZone}", { timeZone: seller.timeZone })}
      />
      <Input label={t("Ends")} name="end" type="datetime-local" required />
      <Choice
        label={t("Every listed product")}
        checked={isAll}
        onChange={({ target }) => setAll(target.checked)}
      />
      {!isAll && <TextArea label={t("SKUs")} name="skus" required hint={t("One on each line")} />}
      <Input label={t("Latest price may be late by")} name="delay" unit={t("min")} defaultValue={30} />
      <Choice label={t("Allow a cut beyond the largest price step")} name="large" />
    </Form>
  );
}
