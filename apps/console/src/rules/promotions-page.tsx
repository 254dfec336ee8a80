import { useState, type ReactNode } from "react";

import { call, usePaged, type Item, type Seller } from "../api";
import { count, dateTime, money, plural } from "../format";
import { useAddress } from "../router";
import { Action, DialogButton, Form } from "../ui/actions";
import { Badge, Card, Page, Status } from "../ui/basics";
import { Choice, Input, Select, SLUG_HINT, Tabs, TextArea } from "../ui/fields";
import { confirm, inform } from "../ui/overlays";
import { numeric, PagedTable, wide } from "../ui/table";

type Promotion = Item<"GET /tenants/:tenant/promotions">;

const offerOf = ({ percentOff, listPriceMinor }: Partial<Promotion>, currency: string): string =>
  typeof percentOff === "number" ? `${percentOff}% off` : `List price ${money(listPriceMinor, currency)}`;

const stateOf = ({ startsAt, endsAt }: Promotion): string =>
  Date.parse(endsAt) <= Date.now() ? "ended" : Date.parse(startsAt) <= Date.now() ? "running" : "scheduled";

export function PromotionsPage({ seller }: { seller: Seller }): ReactNode {
  const tenant = seller.id;
  const ended = useAddress().query.tab === "ended";
  const list = usePaged("GET /tenants/:tenant/promotions", { params: { tenant }, query: { ended } });
  return (
    <Page
      title="Promotions"
      about={`They apply on all of the seller's accounts. Times are in ${seller.timeZone}.`}
      actions={
        <DialogButton label="Schedule a promotion" variant="primary">
          <PromotionForm seller={seller} />
        </DialogButton>
      }
    >
      <Card
        title="Latest start first"
        actions={
          <Tabs name="tab" label="Promotions" options={{ "": "Running and scheduled", ended: "Ended" }} />
        }
      >
        <PagedTable
          list={list}
          keyOf={({ id }) => id}
          empty={ended ? "No promotion has ended." : "No promotion is running or scheduled."}
          columns={{
            Name: wide((row) => (
              <>
                {row.id} {!row.checked && <Badge tone="warn">Not checked: guards may hold it</Badge>}
              </>
            )),
            State: (row) => <Status is={stateOf(row)} />,
            Offer: (row) => offerOf(row, seller.currency),
            Products: numeric((row) => count(row.products)),
            Starts: (row) => dateTime(row.startsAt, seller.timeZone),
            Ends: (row) => dateTime(row.endsAt, seller.timeZone),
            Actions: (row) =>
              !ended && (
                <Action
                  ask={{
                    title: `End ${row.id}?`,
                    yes: "End it",
                    danger: true,
                    body: `The regular price applies to its ${plural(row.products, "product")} from now.`,
                  }}
                  run={() =>
                    call("DELETE /tenants/:tenant/promotions/:id", { params: { tenant, id: row.id } }).then(
                      () => `${row.id} is ended.`,
                    )
                  }
                >
                  {stateOf(row) === "running" ? "End now" : "Call off"}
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
      submit="Review"
      run={async (entries) => {
        const skus = isAll ? ("all" as const) : entries.lines("skus");
        const offer = isPercent
          ? { percentOff: entries.percent("offer") }
          : { listPriceMinor: entries.money("offer", seller.currency) };
        const [id, start, end] = [entries.text("id"), entries.text("start"), entries.text("end")];
        await confirm({
          title: `Schedule ${id}?`,
          yes: "Schedule",
          body: (
            <p>
              <strong>{offerOf(offer, seller.currency)}</strong> for{" "}
              {skus === "all" ? "every listed product" : plural(skus.length, "product")}, from{" "}
              {dateTime(`${start}Z`, "UTC")} to {dateTime(`${end}Z`, "UTC")} in {seller.timeZone}.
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
          `${id} is scheduled`,
          delivery.map((line) => <p key={line}>{line}</p>),
        );
      }}
    >
      <Input label="Name" name="id" required wide hint={SLUG_HINT} />
      <Select
        label="Kind"
        options={[
          ["percent", "A percentage off"],
          ["price", "Another list price"],
        ]}
        onChange={({ target }) => setPercent(target.value === "percent")}
      />
      <Input
        key={String(isPercent)}
        label={isPercent ? "Percentage" : "List price"}
        name="offer"
        inputMode="decimal"
        unit={isPercent ? "%" : seller.currency}
        required
      />
      <Input label="Starts" name="start" type="datetime-local" required hint={`In ${seller.timeZone}`} />
      <Input label="Ends" name="end" type="datetime-local" required />
      <Choice
        label="Every listed product"
        checked={isAll}
        onChange={({ target }) => setAll(target.checked)}
      />
      {!isAll && <TextArea label="SKUs" name="skus" required hint="One on each line" />}
      <Input label="Latest price may be late by" name="delay" unit="min" defaultValue={30} />
      <Choice label="Allow a cut beyond the largest price step" name="large" />
    </Form>
  );
}
