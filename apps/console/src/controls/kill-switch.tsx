import { sumBy } from "es-toolkit";
import { OctagonX } from "lucide-react";
import { useState, type ReactNode } from "react";

import { call, LIVE_MS, useApi, useMe, type Reply } from "../api";
import { plural } from "../format";
import { marketplaceName, marketplaceOptions } from "../marketplaces";
import { useTenantInView } from "../router";
import { Action, DialogButton, Form } from "../ui/actions";
import { Ago } from "../ui/basics";
import { Input, Radios, Select, type Options } from "../ui/fields";

type Control = Reply<"GET /controls">["inForce"][number];
type Scope = Partial<Record<"marketplace" | "tenant" | "account", string>>;

const ACTIONS = {
  stop: {
    label: "Stop all writes",
    inForce: "All writes are stopped",
    hint: "Within a second. What is on sale stays on sale, and can oversell.",
  },
  "zeros-only": {
    label: "Send zeros only",
    inForce: "Only zeros are sent",
    hint: "Sell-outs still go. Other stock, prices and content wait.",
  },
  "off-sale": {
    label: "Take off sale",
    inForce: "Stock is off sale",
    hint: "Sets every live listing to zero, as fast as each marketplace allows.",
  },
};

const scopeOf = ({ marketplace, tenant, account }: Control): Scope => ({
  marketplace: marketplace ?? undefined,
  tenant: tenant ?? undefined,
  account: account ?? undefined,
});

function inWords({ marketplace, tenant, account }: Scope): string {
  const who = tenant ? `seller ${tenant}${account ? `, account ${account}` : ""}` : "every seller";
  return marketplace ? `${who} on ${marketplaceName(marketplace)}` : who;
}

export function KillSwitch(): ReactNode {
  return (
    <DialogButton label="Kill switch" icon={<OctagonX />} variant="alarm">
      <ControlForm />
    </DialogButton>
  );
}

function ControlForm(): ReactNode {
  const me = useMe();
  const inView = useTenantInView();
  const [action, setAction] = useState<Control["action"]>("stop");
  const [scope, setScope] = useState<Scope>({ tenant: me.tenant ?? inView });
  const sellers = useApi("GET /fleet", { query: {} }, false).data?.items;
  // The switch must work even while the list of sellers does not load.
  const names: Options =
    sellers?.map(({ tenant, name }) => [tenant, `${name} (${tenant})`]) ??
    (scope.tenant ? [scope.tenant] : []);
  const accounts = sellers?.find(({ tenant }) => tenant === scope.tenant)?.accounts ?? [];
  return (
    <Form
      submit={`${ACTIONS[action].label} for ${inWords(scope)}`}
      variant="danger"
      run={async (entries) => {
        const { leftOnSale } = await call("POST /controls", {
          body: { ...scope, action, reason: entries.text("reason") || undefined },
        });
        const left = sumBy(leftOnSale, ({ count }) => count);
        return left > 0 ? `${left} offers or locations stay on sale. The inbox lists them.` : undefined;
      }}
    >
      <Radios name="action" options={ACTIONS} initial={action} onChange={setAction} />
      <Select
        label="Seller"
        options={me.tenant ? names : [["", "Every seller"], ...names]}
        value={scope.tenant ?? ""}
        onChange={({ target }) => setScope({ tenant: target.value || undefined })}
      />
      {scope.tenant ? (
        <Select
          label="Account"
          options={[["", "Every account"], ...accounts.map(({ account }) => account)]}
          value={scope.account ?? ""}
          onChange={({ target }) => setScope({ ...scope, account: target.value || undefined })}
        />
      ) : (
        <Select
          label="Marketplace"
          options={[["", "Every marketplace"], ...marketplaceOptions()]}
          value={scope.marketplace ?? ""}
          onChange={({ target }) => setScope({ marketplace: target.value || undefined })}
        />
      )}
      <Input
        label="Reason"
        name="reason"
        maxLength={500}
        wide
        hint="Your colleagues see it in the banner. Orders keep coming in."
      />
    </Form>
  );
}

export function ControlBanner(): ReactNode {
  const { tenant: own } = useMe();
  const inView = useTenantInView();
  const { data, error } = useApi("GET /controls", {}, LIVE_MS * 2);
  const all = data?.inForce ?? [];
  // Among hundreds of sellers a few are always stopped. They must not drown what bears on this page.
  const here = all.filter(({ tenant }) => tenant === null || tenant === (own ?? inView));
  const elsewhere = all.filter((control) => !here.includes(control));
  const show = (control: Control): ReactNode => <InForce key={JSON.stringify(control)} control={control} />;
  return (
    <div className="banners" role="status" aria-label="Controls in force">
      {error && (
        <div className="banner warn">It is not known which controls are in force. {error.message}</div>
      )}
      {here.map(show)}
      {elsewhere.length === 1 && !inView
        ? elsewhere.map(show)
        : elsewhere.length > 0 && (
            <details>
              <summary className="banner warn">
                {plural(elsewhere.length, "control")} in force for {inView ? "other" : "single"} sellers
              </summary>
              {elsewhere.map(show)}
            </details>
          )}
    </div>
  );
}

function InForce({ control }: { control: Control }): ReactNode {
  const { tenant: own } = useMe();
  const scope = scopeOf(control);
  const state = `${ACTIONS[control.action].inForce} for ${inWords(scope)}.`;
  const mayLift = own === null || (control.tenant === own && control.setBy.startsWith(`key:${own}/`));
  return (
    <div className="banner bad">
      <OctagonX />
      <span>
        <strong>{state}</strong> {control.reason && `“${control.reason}” · `}Set by {control.setBy},{" "}
        <Ago at={control.setAt} />
      </span>
      {mayLift && (
        <Action
          ask={{
            title: "Resume?",
            yes: "Resume",
            body: `${state} Once this is lifted, the newest value of everything that changed meanwhile is sent. Correct the catalog first if it is wrong.`,
          }}
          run={async () => {
            const { lifted } = await call("POST /controls/lift", {
              body: { ...scope, action: control.action },
            });
            return lifted.length > 0 ? "Lifted." : "Nothing was lifted.";
          }}
        >
          Resume
        </Action>
      )}
    </div>
  );
}
