import type { ReactNode } from "react";

import { call, useApi, usePaged, type Item, type Reply } from "../api";
import { count, money, NONE, plural, words } from "../format";
import { SkuLink } from "../products/products-page";
import { usePlace } from "../router";
import { Action } from "../ui/actions";
import { Ago, Badge, Card, Empty, Figures, Loaded, Notice, type Tone } from "../ui/basics";
import { SelectFilter } from "../ui/fields";
import { PagedTable } from "../ui/table";
import { JobNotice, whileRunning, type StepProps } from "./step";

type Row = Item<"GET /tenants/:tenant/accounts/:account/dry-run/report">;
type Finding = Row["finding"];
type Summary = Reply<"GET /tenants/:tenant/accounts/:account/dry-run">;

const FINDINGS: Readonly<Record<Finding, readonly [label: string, tone: Tone]>> = {
  zero: ["Goes to zero", "bad"],
  "large-price-move": ["Large price move", "bad"],
  "no-figure": ["No figure: left as it is", "warn"],
  held: ["Held by a guard", "warn"],
  missing: ["Not on the marketplace", "warn"],
  change: ["Changes", "info"],
  unread: ["Not read", "plain"],
  same: ["The same", "good"],
};

export const countOf = ({ counts }: Summary, ...findings: Finding[]): number =>
  counts.filter(({ finding }) => findings.includes(finding)).reduce((sum, each) => sum + each.count, 0);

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
        title="Dry run"
        about="It reads the marketplace twice and writes nothing. The second reading shows whether another tool is still writing."
        actions={
          state && (
            <Action
              look={state === "none" ? "primary" : undefined}
              run={() =>
                call("POST /tenants/:tenant/accounts/:account/dry-run", { params }).then(() => undefined)
              }
            >
              {state === "none" ? "Start the dry run" : "Start again"}
            </Action>
          )
        }
      >
        <Loaded query={summary}>
          {(job) =>
            job.state === "none" ? (
              <Empty>No dry run has been started.</Empty>
            ) : (
              <>
                {job.step === "second-reading" && (
                  <Figures
                    of={{
                      "Go to zero": count(countOf(job, "zero")),
                      "Large price moves": count(countOf(job, "large-price-move")),
                      "No stock figure": count(countOf(job, "no-figure")),
                      "Held or not found": count(countOf(job, "held", "missing", "unread")),
                      "Other changes": count(countOf(job, "change")),
                      "The same": count(countOf(job, "same")),
                    }}
                  />
                )}
                <JobNotice job={job}>
                  {job.step === "first-reading" ? (
                    `First reading: ${count(job.progress)} so far.`
                  ) : job.dueAt ? (
                    <>
                      The report is ready. The second reading is due <Ago at={job.dueAt} />.
                    </>
                  ) : (
                    `Second reading: ${count(job.progress)} so far.`
                  )}
                </JobNotice>
                {job.uncomputed > 0 && (
                  <Notice tone="warn">
                    {plural(job.uncomputed, "value")} still to be worked out, and not in the report yet.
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
  const chosen = usePlace().query.finding;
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
      ? (desired / live - 1).toLocaleString("en", { style: "percent", signDisplay: "exceptZero" })
      : NONE;
  return (
    <Card
      title="What going live would change"
      actions={
        <SelectFilter
          name="finding"
          label="Finding"
          options={[
            ["", "Everything, gravest first"],
            ...Object.entries(FINDINGS).map(([value, [label]]) => [value, label] as const),
          ]}
        />
      }
    >
      <PagedTable
        list={list}
        keyOf={({ kind, target }) => `${kind} ${target}`}
        empty={finding ? "There is none of these." : "No offer is linked to a product."}
        columns={[
          {
            head: "Finding",
            cell: (row) => <Badge tone={FINDINGS[row.finding][1]}>{FINDINGS[row.finding][0]}</Badge>,
          },
          {
            head: "SKU",
            kind: "wide",
            cell: (row) => (
              <>
                <SkuLink tenant={params.tenant} sku={row.sku} />{" "}
                {row.finding === "held" && <small>{row.reason}</small>}
              </>
            ),
          },
          { head: "Offer", cell: (row) => row.offerId },
          { head: "Value", cell: (row) => words(row.kind) },
          { head: "Live now", kind: "number", cell: (row) => shown(row, row.live, row.liveCurrency) },
          {
            head: "Would be",
            kind: "number",
            cell: (row) => <strong>{shown(row, row.desired, row.currency)}</strong>,
          },
          { head: "Move", kind: "number", cell: move },
          {
            head: "Beside the price",
            cell: ({ extras }) =>
              extras.map(({ name, description }) => (
                <div key={name}>
                  <small>{description}</small>
                </div>
              )),
          },
        ]}
      />
    </Card>
  );
}
