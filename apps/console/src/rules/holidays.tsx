import { allPages } from "@shelfsync/client";
import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";

import { call, useMe, type Item, type Seller } from "../api";
import { dateTime } from "../format";
import { t } from "../language/text";
import { saveSellerRules } from "../preview/save-rules";
import { hrefOf } from "../router";
import { Action, FormDialog } from "../ui/actions";
import { Badge, Card, Loaded, Notice } from "../ui/basics";
import { Input } from "../ui/fields";
import { Table, wide } from "../ui/table";

type Holiday = Item<"GET /tenants/:tenant/holidays">;

/** Those that are under way or to come, earliest first. */
function useHolidays(tenant: string): UseQueryResult<(Holiday & { isInForce: boolean })[]> {
  return useQuery({
    queryKey: ["holidays", tenant],
    refetchInterval: 20_000,
    async queryFn() {
      const all = await allPages((cursor) =>
        call("GET /tenants/:tenant/holidays", { params: { tenant }, query: { cursor, limit: 1000 } }),
      );
      return all
        .filter(({ endsAt }) => Date.parse(endsAt) > Date.now())
        .map((holiday) => ({ ...holiday, isInForce: Date.parse(holiday.startsAt) <= Date.now() }));
    },
  });
}

export function HolidayNotice({ seller: { id, timeZone } }: { seller: Seller }): ReactNode {
  const holidays = useHolidays(id).data ?? [];
  const hasSettings = useMe().has("settings");
  let until = holidays.find(({ isInForce }) => isInForce)?.endsAt;
  if (until === undefined) return null;
  // Holidays may overlap, or follow each other without a gap.
  for (const { startsAt, endsAt } of holidays) if (startsAt <= until && endsAt > until) until = endsAt;
  return (
    <Notice tone="warn">
      {t("This seller is on holiday, and is off sale until {until} ({timeZone}).", {
        until: dateTime(until, timeZone),
        timeZone,
      })}{" "}
      {hasSettings && (
        <a href={hrefOf(["sellers", id, "rules"], { tab: "seller" })}>{t("See the holidays")}</a>
      )}
    </Notice>
  );
}

export function Holidays({ seller: { id, timeZone } }: { seller: Seller }): ReactNode {
  const query = useHolidays(id);
  const saved = query.data;
  const save = (holidays: readonly Holiday[]): Promise<void> =>
    saveSellerRules(id, { holidays: holidays.map(({ startsAt, endsAt }) => ({ startsAt, endsAt })) });
  return (
    <Card
      title={t("Holidays")}
      about={t("During a holiday, all of the seller's accounts are off sale. Times are in {timeZone}.", {
        timeZone,
      })}
      actions={
        saved && (
          <FormDialog
            label={t("Schedule a holiday")}
            submit={t("Review changes")}
            run={(entries) => {
              const [startsAt, endsAt] = [entries.text("startsAt"), entries.text("endsAt")];
              if (endsAt <= startsAt) throw new Error(t("The holiday must end after it starts."));
              return save([...saved, { startsAt, endsAt }]);
            }}
          >
            <Input
              label={t("Starts")}
              name="startsAt"
              type="datetime-local"
              required
              hint={t("In {timeZone}", { timeZone })}
            />
            <Input
              label={t("Ends")}
              name="endsAt"
              type="datetime-local"
              required
              hint={t("In {timeZone}", { timeZone })}
            />
          </FormDialog>
        )
      }
    >
      <Loaded query={query}>
        {(holidays) => (
          <Table
            rows={holidays}
            keyOf={({ startsAt }) => startsAt}
            empty={t("No holiday is under way or scheduled.")}
            columns={{
              [t("Starts")]: ({ startsAt }) => dateTime(startsAt, timeZone),
              [t("Ends")]: ({ endsAt }) => dateTime(endsAt, timeZone),
              [t("State")]: wide(({ isInForce }) =>
                isInForce ? <Badge tone="warn">{t("In force")}</Badge> : <Badge>{t("Scheduled")}</Badge>,
              ),
              Actions: (holiday) => (
                <Action run={() => save(holidays.filter((each) => each !== holiday))}>
                  {holiday.isInForce ? t("End it now") : t("Remove")}
                </Action>
              ),
            }}
          />
        )}
      </Loaded>
    </Card>
  );
}
