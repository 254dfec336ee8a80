import { useState, type ReactNode } from "react";

import { call, LIVE_MS, useApi, type Reply } from "../api";
import { language, rich, t } from "../language/text";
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

const KINDS = { stock: t("Stock"), price: t("Prices"), content: t("Content") };
const CHECKS: Readonly<Record<Check["name"], string>> = {
  connected: t("Credentials"),
  orders: t("Orders"),
  warehouses: t("Warehouses"),
  "other-writer": t("No other writer"),
};

const inWords = (kinds: readonly Kind[]): string =>
  new Intl.ListFormat(language()).format(kinds.map((kind) => KINDS[kind].toLowerCase()));

const bold = (text: ReactNode): ReactNode => <strong>{text}</strong>;

export function GoLive({ params, account }: StepProps): ReactNode {
  const all = Object.keys(KINDS) as Kind[];
  const live = all.filter((kind) => account[`${kind}Mode`] === "live");
  const [ticked, setTicked] = useState<readonly Kind[]>(["stock", "price"]);
  const kinds = ticked.filter((kind) => !live.includes(kind));
  return (
    <Card
      title={t("Go live")}
      about={t("From then on Shelfsync writes to {marketplace}, and puts back what others change.", {
        marketplace: marketplaceName(account.marketplace),
      })}
    >
      <div className="stack">
        {live.length > 0 && (
          <Notice tone="good">
            {rich("{id} is live for {live}. <a>See how it fares</a>", {
              id: account.id,
              live: inWords(live),
              a: (text) => <a href={sellerHref(params.tenant)}>{text}</a>,
            })}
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
      title: t("Go live with {kinds} on {account}?", { kinds: inWords(kinds), account: params.account }),
      yes: t("Go live now"),
      body: (
        <>
          {!isWhole && (
            <Notice tone="warn">
              {t("No dry run has covered every listing, so more may change than is known.")}
            </Notice>
          )}
          {kinds.includes("stock") && (
            <p>
              {rich(
                "Every linked offer's stock figure is written. The dry run found <b>{zeros, plural, one {# figure} other {# figures}} going to zero</b> and <b>{n, plural, one {# other figure} other {# other figures}} that will change</b>.",
                { zeros: countOf(report, "zero"), n: changes("stock"), b: bold },
              )}{" "}
              {countOf(report, "no-figure") > 0 &&
                t("It leaves {n, plural, one {# offer} other {# offers}} with no figure alone.", {
                  n: countOf(report, "no-figure"),
                })}
            </p>
          )}
          {kinds.includes("price") && (
            <p>
              {rich(
                "Prices are written. The dry run found <b>{n, plural, one {# price} other {# prices}} that will change at once</b>, and <b>{held, plural, one {# price} other {# prices}} that a guard will hold</b> for you in the inbox.",
                { n: changes("price"), held: countOf(report, "large-price-move", "held"), b: bold },
              )}
            </p>
          )}
          {kinds.includes("content") && (
            <p>{t("The catalog's titles, descriptions and photos replace those on the marketplace.")}</p>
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
                [t("Check")]: ({ name }) => CHECKS[name],
                [t("Result")]: ({ passed }) => (
                  <Badge tone={passed ? "good" : "bad"}>{passed ? t("Passed") : t("Not yet")}</Badge>
                ),
                [t("Detail")]: wide(({ detail }) => detail),
              }}
            />
            <div className="stack">
              {mayVouch && (
                <Choice
                  label={t("I know that no other tool writes to this account")}
                  hint={t("The history records that you said so.")}
                  checked={vouches}
                  onChange={({ target }) => setVouches(target.checked)}
                />
              )}
              <div>
                <Action variant="primary" disabled={!ready && !(mayVouch && vouches)} run={goLive}>
                  {t("Go live")}
                </Action>
              </div>
            </div>
          </>
        );
      }}
    </Loaded>
  );
}
