import { omit, sumBy } from "es-toolkit";
import { OctagonX } from "lucide-react";
import { useState, type ReactNode } from "react";

import { call, LIVE_MS, useApi, useMe, type Reply } from "../api";
import { rich, t } from "../language/text";
import { marketplaceName, marketplaceOptions } from "../marketplaces";
import { useTenantInView } from "../router";
import { Action, DialogButton, Form } from "../ui/actions";
import { Ago } from "../ui/basics";
import { Input, Radios, Select, type Options } from "../ui/fields";

type Control = Reply<"GET /controls">["inForce"][number];
type Scope = Partial<Record<"marketplace" | "tenant" | "account", string>>;

const ACTIONS = {
  stop: {
    label: t("Stop all writes"),
    inForce: t("All writes are stopped"),
    hint: t("Within a second. What is on sale stays on sale, and can oversell."),
  },
  "zeros-only": {
    label: t("Send zeros only"),
    inForce: t("Only zeros are sent"),
    hint: t("Sell-outs still go. Other stock, prices and content wait."),
  },
  "off-sale": {
    label: t("Take off sale"),
    inForce: t("Stock is off sale"),
    hint: t("Sets every live listing to zero, as fast as each marketplace allows."),
  },
};

const scopeOf = ({ marketplace, tenant, account }: Control): Scope => ({
  marketplace: marketplace ?? undefined,
  tenant: tenant ?? undefined,
  account: account ?? undefined,
});

function inWords({ marketplace, tenant, account }: Scope): string {
  const who = !tenant
    ? t("every seller")
    : account
      ? t("seller {tenant}, account {account}", { tenant, account })
      : t("seller {tenant}", { tenant });
  return marketplace ? t("{who} on {marketplace}", { who, marketplace: marketplaceName(marketplace) }) : who;
}

export function KillSwitch(): ReactNode {
  return (
    <DialogButton
      needs={{ oneOf: ["prices", "settings", "approve"] }}
      label={t("Kill switch")}
      icon={<OctagonX />}
      variant="alarm"
    >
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
      submit={t("{label} for {scope}", { label: ACTIONS[action].label, scope: inWords(scope) })}
      variant="danger"
      run={async (entries) => {
        const { leftOnSale } = await call("POST /controls", {
          body: { ...scope, action, reason: entries.text("reason") || undefined },
        });
        const left = sumBy(leftOnSale, ({ count }) => count);
        return left > 0
          ? t("{left} offers or locations stay on sale. The inbox lists them.", { left })
          : undefined;
      }}
    >
      <Radios
        name="action"
        options={me.may("settings") ? ACTIONS : (omit(ACTIONS, ["off-sale"]) as typeof ACTIONS)}
        initial={action}
        onChange={setAction}
      />
      <Select
        label={t("Seller")}
        options={me.tenant ? names : [["", t("Every seller")], ...names]}
        value={scope.tenant ?? ""}
        onChange={({ target }) => setScope({ tenant: target.value || undefined })}
      />
      {scope.tenant ? (
        <Select
          label={t("Account")}
          options={[["", t("Every account")], ...accounts.map(({ account }) => account)]}
          value={scope.account ?? ""}
          onChange={({ target }) => setScope({ ...scope, account: target.value || undefined })}
        />
      ) : (
        <Select
          label={t("Marketplace")}
          options={[["", t("Every marketplace")], ...marketplaceOptions()]}
          value={scope.marketplace ?? ""}
          onChange={({ target }) => setScope({ marketplace: target.value || undefined })}
        />
      )}
      <Input
        label={t("Reason")}
        name="reason"
        maxLength={500}
        wide
        hint={t("Your colleagues see it in the banner. Orders keep coming in.")}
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
    <div className="banners" role="status" aria-label={t("Controls in force")}>
      {error && (
        <div className="banner warn">
          {t("It is not known which controls are in force. {message}", { message: error.message })}
        </div>
      )}
      {here.map(show)}
      {elsewhere.length === 1 && !inView
        ? elsewhere.map(show)
        : elsewhere.length > 0 && (
            <details>
              <summary className="banner warn">
                {inView
                  ? t("{n, plural, one {# control} other {# controls}} in force for other sellers", {
                      n: elsewhere.length,
                    })
                  : t("{n, plural, one {# control} other {# controls}} in force for single sellers", {
                      n: elsewhere.length,
                    })}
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
  const state = t("{inForce} for {scope}.", {
    inForce: ACTIONS[control.action].inForce,
    scope: inWords(scope),
  });
  const mayLift =
    own === null ||
    (control.tenant === own && ["key", "person"].some((kind) => control.setBy.startsWith(`${kind}:${own}/`)));
  return (
    <div className="banner bad">
      <OctagonX />
      <span>
        <strong>{state}</strong> {control.reason && `“${control.reason}” · `}
        {rich("Set by {setBy}, {when}", { setBy: control.setBy, when: <Ago at={control.setAt} /> })}
      </span>
      {mayLift && (
        <Action
          ask={{
            title: t("Resume?"),
            yes: t("Resume"),
            body: t(
              "{state} Once this is lifted, the newest value of everything that changed meanwhile is sent. Correct the catalog first if it is wrong.",
              { state },
            ),
          }}
          run={async () => {
            const { lifted } = await call("POST /controls/lift", {
              body: { ...scope, action: control.action },
            });
            return lifted.length > 0 ? t("Lifted.") : t("Nothing was lifted.");
          }}
        >
          {t("Resume")}
        </Action>
      )}
    </div>
  );
}
