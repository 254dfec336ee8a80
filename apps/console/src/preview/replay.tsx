import { useState, type ReactNode } from "react";

import { count, dateTime, money, NONE } from "../format";
import { Card, Notice } from "../ui/basics";
import { numeric, Table, wide } from "../ui/table";
import { CurveChart, policyName } from "./curve-chart";
import { Progress, useLongRun } from "./long-run";
import type { SellerReplay } from "./types";

const PERIODS = { 1: "The last day", 7: "The last 7 days", 30: "The last 30 days", 90: "The last 90 days" };

const MEASURES = [
  { name: "soldUnits", label: "Units sold", better: 1 },
  { name: "oversoldUnits", label: "Units oversold", better: -1 },
  { name: "refusedUnits", label: "Units that buyers could not have ordered", better: -1 },
  { name: "hoursOutOfStock", label: "Hours out of stock with goods on the shelf", better: -1 },
  { name: "marginMinor", label: "Margin on the same sales", better: 1 },
  { name: "stockWrites", label: "Stock writes", better: 0 },
] as const;

/** One seller at a time, so that a file for a whole fleet does not start a run that nobody reads. */
export function Replay({ file, tenants }: { file: string; tenants: readonly string[] }): ReactNode {
  const [tenant, setTenant] = useState(tenants[0]);
  const [days, setDays] = useState(7);
  const [isStopped, setStopped] = useState(false);
  if (tenant === undefined) return null;
  return (
    <Card
      title="Replay"
      about="The recorded counts and orders run through both sets of rules. You can save without waiting."
      actions={
        <>
          {tenants.length > 1 && (
            <select
              aria-label="Seller to replay"
              value={tenant}
              onChange={({ target }) => setTenant(target.value)}
            >
              {tenants.map((id) => (
                <option key={id}>{id}</option>
              ))}
            </select>
          )}
          <select
            aria-label="Days to replay"
            value={days}
            onChange={({ target }) => setDays(Number(target.value))}
          >
            {Object.entries(PERIODS).map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
        </>
      }
    >
      <div className="stack">
        {isStopped ? (
          <div className="row">
            <span className="quiet spacer">The replay was stopped.</span>
            <button type="button" onClick={() => setStopped(false)}>
              Run the replay
            </button>
          </div>
        ) : (
          <Running key={`${tenant}/${days}`} {...{ file, tenant, days }} stop={() => setStopped(true)} />
        )}
      </div>
    </Card>
  );
}

function Running(props: { file: string; tenant: string; days: number; stop: () => void }): ReactNode {
  const { file, tenant, days, stop } = props;
  const run = useLongRun("POST /config/replay", { body: { file, tenants: [tenant], days } });
  if (run.error) return <Notice tone="bad">{run.error.message}</Notice>;
  const replay = run.reply?.sellers[0];
  if (replay) return <Outcome replay={replay} />;
  if (run.reply) return <p className="quiet">There is nothing to replay for this seller.</p>;
  return (
    <Progress label="Replaying the record…" run={run}>
      <button type="button" onClick={stop}>
        Stop the replay
      </button>
    </Progress>
  );
}

function Outcome({ replay }: { replay: SellerReplay }): ReactNode {
  const { present, proposed, recommended, currency } = replay;
  const shown = (name: string, value: number): string =>
    name === "marginMinor" ? money(value, currency) : count(Math.round(value * 10) / 10);
  return (
    <>
      <p className="quiet">
        {`The record runs from ${dateTime(replay.from)} to ${dateTime(replay.until)}. Order lines in it: ${count(replay.orderLines)}.`}
      </p>
      <Table
        rows={MEASURES}
        columns={{
          Measure: wide(({ label }) => label),
          Present: numeric(({ name }) => shown(name, present[name])),
          Proposed: numeric(({ name }) => <strong>{shown(name, proposed[name])}</strong>),
          Difference: numeric(({ name, better }) => {
            const gain = proposed[name] - present[name];
            const tone = better === 0 ? "plain" : gain * better > 0 ? "good" : "bad";
            return gain === 0 ? (
              NONE
            ) : (
              <span
                className={`toned ${tone}`}
              >{`${gain > 0 ? "+" : "−"}${shown(name, Math.abs(gain))}`}</span>
            );
          }),
        }}
      />
      {replay.orderLines > 0 && replay.curve.length > 0 && <CurveChart replay={replay} />}
      {recommended ? (
        <Notice tone="good">
          <strong>{`Recommended: ${policyName(recommended)}.`}</strong> {recommended.reason}
        </Notice>
      ) : (
        <Notice tone="plain">The record is too thin to recommend a stock policy.</Notice>
      )}
      <h3>What the replay cannot know</h3>
      <ul className="quiet">
        {replay.unknowns.map((unknown) => (
          <li key={unknown}>{unknown}</li>
        ))}
      </ul>
    </>
  );
}
