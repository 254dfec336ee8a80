import { sumBy } from "es-toolkit";
import type { ReactNode } from "react";

import { call, useApi, usePaged, type Item, type Reply } from "../api";
import { count, money, NONE, words } from "../format";
import { language, rich, t } from "../language/text";
import { SkuLink } from "../products/products-page";
import { useAddress } from "../router";
import { Action } from "../ui/actions";
import { Ago, Badge, Card, Empty, Figures, Loaded, Notice, type Tone } from "../ui/basics";
import { SelectFilter } from "../ui/fields";
import { numeric, PagedTable, wide } from "../ui/table";
import { JobNotice, whileRunning, type StepProps } from "./step";

type Row = Item<"GET /tenants/:tenant/accounts/:account/dry-run/report">;
type Finding = Row["finding"];
type Summary = Reply<"GET /tenants/:tenant/accounts/:account/dry-run">;

const FINDINGS: Readonly<Record<Finding, readonly [label: string, tone: Tone]>> = {
  zero: [t("Goes to zero"), "bad"],
  "large-price-move": [t("Large price move"), "bad"],
  "no-figure": [t("No figure: left as it is"), "warn"],
  held: [t("Held by a guard"), "warn"],
  missing: [t("Not on the marketplace"), "warn"],
  change: [t("Changes // a verb"), "info"],
  unread: [t("Not read"), "plain"],
  same: [t("The same"), "good"],
};

export const countOf = ({ counts }: Summary, ...findings: Finding[]): number =>
  sumBy(counts, (each) => (findings.includes(each.finding) ? each.count : 0));

export function DryRun({ params }: StepProps): ReactNode {
  const summary = useApi(
    "GET /tenants/:tenant/accounts/:account/dry-run",
    { params },
    (job) => whileRunning(job) || 5000,
  );
  const { state, step, counts } = summary.data ?? {};
  return (
    <>
      <Card
        title={t("Dry run")}
        about={t(
          "It reads the marketplace twice and writes nothing. The second reading shows whether another tool is still writing.",
        )}
        actions={
          state && (
            <Action
              variant={state === "none" ? "primary" : undefined}
              run={() => call("POST /tenants/:tenant/accounts/:account/dry-run", { params })}
            >
              {state === "none" ? t("Start the dry run") : t("Start again")}
            </Action>
          )
        }
      >
        <Loaded query={summary}>
          {(job) =>
            job.state === "none" ? (
              <Empty>{t("No dry run has been started.")}</Empty>
            ) : (
              <>
                {job.step === "second-reading" && (
                  <Figures
                    of={{
                      [t("Go to zero")]: count(countOf(job, "zero")),
                      [t("Large price moves")]: count(countOf(job, "large-price-move")),
                      [t("No stock figure")]: count(countOf(job, "no-figure")),
                      [t("Held or not found")]: count(countOf(job, "held", "missing", "unread")),
                      [t("Other changes")]: count(countOf(job, "change")),
                      [t("The same")]: count(countOf(job, "same")),
                    }}
                  />
                )}
                <JobNotice job={job}>
                  {job.step === "first-reading"
                    ? t("First reading: {progress, number} so far.", { progress: job.progress })
                    : job.dueAt
                      ? rich("The report is ready. The second reading is due {when}.", {
                          when: <Ago at={job.dueAt} />,
                        })
                      : t("Second reading: {progress, number} so far.", { progress: job.progress })}
                </JobNotice>
                {job.uncomputed > 0 && (
                  <Notice tone="warn">
                    {t(
                      "{n, plural, one {# value} other {# values}} still to be worked out, and not in the report yet.",
                      { n: job.uncomputed },
                    )}
                  </Notice>
                )}
              </>
            )
          }
        </Loaded>
      </Card>
      {step === "second-reading" && counts && <Report params={params} />}
    </>
  );
}

function Report({ params }: Pick<StepProps, "params">): ReactNode {
  const chosen = useAddress().query.finding;
  const finding = (Object.keys(FINDINGS) as Finding[]).find((each) => each === chosen);
  const list = usePaged(
    "GET /tenants/:tenant/accounts/:account/dry-run/report",
    { params, query: { finding } },
    5000,
  );
  const shown = ({ kind }: Row, value: number | null, currency: string | null): string =>
    kind === "stock" ? count(value) : money(value === 0 ? null : value, currency);
  const move = ({ kind, live, desired, currency, liveCurrency }: Row): string =>
    kind === "price" && live && desired && live !== desired && currency === liveCurrency
      ? (desired / live - 1).toLocaleString(language(), { style: "percent", signDisplay: "exceptZero" })
      : NONE;
  return (
    <Card
      title={t("What going live would change")}
      actions={
        <SelectFilter
          name="finding"
          label={t("Finding")}
          options={[
            ["", t("Everything, gravest first")],
            ...Object.entries(FINDINGS).map(([value, [label]]) => [value, label] as const),
          ]}
        />
      }
    >
      <PagedTable
        list={list}
        empty={finding ? t("There is none of these.") : t("No offer is linked to a product.")}
        columns={{
          [t("Finding")]: (row) => <Badge tone={FINDINGS[row.finding][1]}>{FINDINGS[row.finding][0]}</Badge>,
          [t("SKU")]: wide((row) => (
            <>
              <SkuLink tenant={params.tenant} sku={row.sku} />{" "}
              {row.finding === "held" && <small>{row.reason}</small>}
            </>
          )),
          [t("Offer")]: (row) => row.offerId,
          [t("Value")]: (row) => words(row.kind),
          [t("Live now")]: numeric((row) => shown(row, row.live, row.liveCurrency)),
          [t("Would be")]: numeric((row) => <strong>{shown(row, row.desired, row.currency)}</strong>),
          [t("Move")]: numeric(move),
          [t("Beside the price")]: ({ extras }) =>
            extras.map(({ name, description }) => (
              <div key={name}>
                <small>{description}</small>
              </div>
            )),
        }}
      />
    </Card>
  );
}
