// The browser keeps no progress: each step asks the API whether it is done, so anyone can carry on from anywhere.

import { useQuery } from "@tanstack/react-query";
import { Check } from "lucide-react";
import { useEffect, type ReactNode } from "react";

import { call, LIVE_MS, useAccounts, type Account, type Seller } from "../api";
import { FileImport } from "../imports/file-import";
import { rich, t } from "../language/text";
import { accountName } from "../marketplaces";
import { hrefWith, setQuery, useAddress } from "../router";
import { Loaded, Notice, Page } from "../ui/basics";
import { SelectFilter } from "../ui/fields";
import { Connect } from "./connect";
import { DryRun } from "./dry-run";
import { GoLive } from "./go-live";
import { Mappings } from "./mappings";
import { Triage } from "./triage";

const STEPS = [
  { id: "products", label: t("Products"), about: t("From a file, or from offers") },
  { id: "connect", label: t("Connect"), about: t("A marketplace account") },
  { id: "warehouses", label: t("Warehouses"), about: t("Which feeds which location") },
  { id: "triage", label: t("Match offers"), about: t("Decide the doubtful ones") },
  { id: "dry-run", label: t("Dry run"), about: t("See what would change") },
  { id: "live", label: t("Go live"), about: t("After the checks") },
] as const;
type Step = (typeof STEPS)[number]["id"];
type Progress = Partial<Record<Step, boolean>>;

interface Props {
  readonly seller: Seller;
  readonly account: Account | undefined;
}

async function readProgress(tenant: string, account: Account | undefined): Promise<Progress> {
  const { items } = await call("GET /tenants/:tenant/products", { params: { tenant }, query: { limit: 1 } });
  const products = items.length > 0;
  if (!account) return { products };
  const params = { tenant, account: account.id };
  const [mappings, pull, dryRun] = await Promise.all([
    call("GET /tenants/:tenant/accounts/:account/warehouse-mappings", { params }),
    call("GET /tenants/:tenant/accounts/:account/pull", { params }),
    call("GET /tenants/:tenant/accounts/:account/dry-run", { params }),
  ]);
  return {
    products,
    connect: true,
    warehouses: mappings.items.length > 0,
    triage: pull.state === "done" && pull.waiting === 0,
    "dry-run": dryRun.state === "done",
    live: [account.stockMode, account.priceMode, account.contentMode].includes("live"),
  };
}

function firstOpenStep(done: Progress): Step | undefined {
  if (done.live) return "live";
  // A seller who has connected without products is starting from offers.
  return STEPS.find(({ id }) => !done[id] && !(id === "products" && done.connect))?.id;
}

export function OnboardingPage({ seller }: { seller: Seller }): ReactNode {
  const accounts = useAccounts(seller.id, LIVE_MS);
  const chosen = useAddress().query.account;
  const items = accounts.data?.items ?? [];
  // One that is named but not listed has only just been connected.
  const account = chosen
    ? items.find(({ id }) => id === chosen)
    : (items.find(({ stockMode }) => stockMode === "dry-run") ?? items[0]);
  return (
    <Page
      title={t("Onboarding")}
      about={t("Take {name} live, one account at a time. You can leave and carry on later.", {
        name: seller.name,
      })}
      actions={
        items.length > 0 && (
          <SelectFilter
            name="account"
            label={t("Account")}
            options={items.map((each) => [each.id, accountName(each)])}
          />
        )
      }
    >
      <Loaded query={accounts}>{() => <Flow seller={seller} account={account} />}</Loaded>
    </Page>
  );
}

function Flow({ seller, account }: Props): ReactNode {
  const { query } = useAddress();
  const progress = useQuery({
    queryKey: ["onboarding", seller.id, account],
    queryFn: () => readProgress(seller.id, account),
    refetchInterval: LIVE_MS,
  });
  const done = progress.data;
  // Progress that is being read again may not know of the step just taken.
  const firstOpen = done && !progress.isFetching ? firstOpenStep(done) : undefined;
  const step = STEPS.find(({ id }) => id === (query.step ?? firstOpen));
  // Pinned, so that the page does not move on under someone who is reading it.
  useEffect(() => {
    if (step && (!query.step || (account && !query.account)))
      setQuery({ step: step.id, account: query.account ?? account?.id });
  }, [step, account, query]);
  const next = step && STEPS[STEPS.indexOf(step) + 1];
  return (
    <div className="beside">
      <nav className="menu" aria-label={t("Steps")}>
        {STEPS.map(({ id, label, about }, at) => (
          <a key={id} href={hrefWith({ step: id })} aria-current={id === step?.id}>
            <span className={`mark ${done?.[id] ? "good" : id === step?.id ? "info" : "plain"}`}>
              {done?.[id] ? <Check aria-label={t("Done")} /> : at + 1}
            </span>
            <span>
              {label}
              <small>{about}</small>
            </span>
          </a>
        ))}
      </nav>
      <div className="stack">
        {step ? (
          <StepContent key={account?.id} step={step.id} seller={seller} account={account} />
        ) : (
          <Loaded query={progress}>{() => null}</Loaded>
        )}
        {next && (
          <div>
            <a className={done?.[step.id] ? "button primary" : "button"} href={hrefWith({ step: next.id })}>
              {t("Next: {label}", { label: next.label })}
            </a>
          </div>
        )}
      </div>
    </div>
  );
}

function StepContent({ step, seller, account }: Props & { step: Step }): ReactNode {
  if (step === "products")
    return (
      <>
        <FileImport seller={seller} />
        <p className="quiet">
          {t("No file? Go on. Under “Match offers” you can make products from the marketplace's own offers.")}
        </p>
      </>
    );
  if (step === "connect") return <Connect tenant={seller.id} current={account} />;
  if (!account)
    return (
      <Notice tone="info">
        {rich("This step needs an account. <a>Connect one</a>", {
          a: (text) => <a href={hrefWith({ step: "connect" })}>{text}</a>,
        })}
      </Notice>
    );
  const Content = { warehouses: Mappings, triage: Triage, "dry-run": DryRun, live: GoLive }[step];
  return <Content params={{ tenant: seller.id, account: account.id }} account={account} />;
}
