import { useState, type ReactNode } from "react";

import { call, LIVE_MS, useApi, type Reply } from "../api";
import { plural } from "../format";
import { marketplaceName } from "../marketplaces";
import { sellerHref } from "../router";
import { Action } from "../ui/actions";
import { Badge, Card, Loaded, Notice } from "../ui/basics";
import { Choice } from "../ui/fields";
import { confirm } from "../ui/overlays";
import { Table, wide } from "../ui/table";
import { countOf } from "./dry-run";
import type { StepProps } from "./step";

type Check = Reply<"GET /tenants/:tenant/accounts/:account/go-live">["checks"][number];
type Kind = keyof typeof KINDS;

const KINDS = { stock: "Stock", price: "Prices", content: "Content" };
const CHECKS: Readonly<Record<Check["name"], string>> = {
  connected: "Credentials",
  orders: "Orders",
  warehouses: "Warehouses",
  "other-writer": "No other writer",
};

const inWords = (kinds: readonly Kind[]): string =>
  new Intl.ListFormat("en").format(kinds.map((kind) => KINDS[kind].toLowerCase()));

export function GoLive({ params, account }: StepProps): ReactNode {
  const all = Object.keys(KINDS) as Kind[];
  const live = all.filter((kind) => account[`${kind}Mode`] === "live");
  const [ticked, setTicked] = useState<readonly Kind[]>(["stock", "price"]);
  const kinds = ticked.filter((kind) => !live.includes(kind));
  return (
    <Card
      title="Go live"
      about={`From then on Shelfsync writes to ${marketplaceName(account.marketplace)}, and puts back what others change.`}
    >
      <div className="stack">
        {live.length > 0 && (
          <Notice tone="good">
            {account.id} is live for {inWords(live)}. <a href={sellerHref(params.tenant)}>See how it fares</a>
          </Notice>
        )}
        <div className="row">
          {all
            .filter((kind) => !live.includes(kind))
            .map((kind) => (
              <Choice
                key={kind}
                label={KINDS[kind]}
                checked={kinds.includes(kind)}
                onChange={({ target }) =>
                  setTicked(all.filter((each) => (each === kind ? target.checked : kinds.includes(each))))
                }
              />
            ))}
        </div>
      </div>
      {kinds.length > 0 && <Checks params={params} kinds={kinds} />}
    </Card>
  );
}

function Checks({ params, kinds }: Pick<StepProps, "params"> & { kinds: Kind[] }): ReactNode {
  const checks = useApi(
    "GET /tenants/:tenant/accounts/:account/go-live",
    { params, query: { kinds: kinds.join() } },
    LIVE_MS,
  );
  const [vouches, setVouches] = useState(false);
  async function goLive(): Promise<void> {
    const report = await call("GET /tenants/:tenant/accounts/:account/dry-run", { params });
    const isWhole = report.step === "second-reading" && report.uncomputed + countOf(report, "unread") === 0;
    const changes = (kind: Kind): number =>
      countOf({ ...report, counts: report.counts.filter((each) => each.kind === kind) }, "change");
    await confirm({
      title: `Go live with ${inWords(kinds)} on ${params.account}?`,
      yes: "Go live now",
      body: (
        <>
          {!isWhole && (
            <Notice tone="warn">
              No dry run has covered every listing, so more may change than is known.
            </Notice>
          )}
          {kinds.includes("stock") && (
            <p>
              Every linked offer's stock figure is written. The dry run found{" "}
              <strong>{plural(countOf(report, "zero"), "figure")} going to zero</strong> and{" "}
              <strong>{plural(changes("stock"), "other figure")} that will change</strong>.
              {countOf(report, "no-figure") > 0 &&
                ` It leaves ${plural(countOf(report, "no-figure"), "offer")} with no figure alone.`}
            </p>
          )}
          {kinds.includes("price") && (
            <p>
              Prices are written. The dry run found{" "}
              <strong>{plural(changes("price"), "price")} that will change at once</strong>, and{" "}
              <strong>
                {plural(countOf(report, "large-price-move", "held"), "price")} that a guard will hold
              </strong>{" "}
              for you in the inbox.
            </p>
          )}
          {kinds.includes("content") && (
            <p>The catalog's titles, descriptions and photos replace those on the marketplace.</p>
          )}
        </>
      ),
    });
    await call("POST /tenants/:tenant/accounts/:account/go-live", {
      params,
      body: { kinds, overrideOtherWriter: vouches },
    });
  }
  return (
    <Loaded query={checks}>
      {({ ready, checks: rows }) => {
        const mayVouch = !ready && rows.every(({ name, passed }) => passed || name === "other-writer");
        return (
          <>
            <Table
              rows={rows}
              columns={{
                Check: ({ name }) => CHECKS[name],
                Result: ({ passed }) => (
                  <Badge tone={passed ? "good" : "bad"}>{passed ? "Passed" : "Not yet"}</Badge>
                ),
                Detail: wide(({ detail }) => detail),
              }}
            />
            <div className="stack">
              {mayVouch && (
                <Choice
                  label="I know that no other tool writes to this account"
                  hint="The history records that you said so."
                  checked={vouches}
                  onChange={({ target }) => setVouches(target.checked)}
                />
              )}
              <div>
                <Action variant="primary" disabled={!ready && !(mayVouch && vouches)} run={goLive}>
                  Go live
                </Action>
              </div>
            </div>
          </>
        );
      }}
    </Loaded>
  );
}
