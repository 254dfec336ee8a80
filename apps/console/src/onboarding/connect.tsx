import { useState, type ReactNode } from "react";

import { call, useAccounts, useApi, useMe, type Account } from "../api";
import { Doctor } from "../fleet/doctor";
import { dateTime } from "../format";
import { t } from "../language/text";
import { accountName, connectedAs, marketplaceOptions, marketplaces } from "../marketplaces";
import { setQuery } from "../router";
import { cache } from "../session";
import { DialogButton, Form } from "../ui/actions";
import { Card, Loaded } from "../ui/basics";
import type { Entries } from "../ui/entries";
import { Choice, Input, Select, SLUG_HINT } from "../ui/fields";
import { showToCopy } from "../ui/overlays";

export function Connect({ tenant, current }: { tenant: string; current: Account | undefined }): ReactNode {
  return (
    <Loaded query={useApi("GET /marketplaces", {}, false)}>
      {() => (
        <>
          {current && (
            <Card
              title={accountName(current)}
              about={connectedAs(current)}
              actions={
                <DialogButton label={t("Renew the credentials")} title={t("Renew {id}", { id: current.id })}>
                  <CredentialsForm tenant={tenant} renewing={current} />
                </DialogButton>
              }
            />
          )}
          <Card
            title={current ? t("Connect another account") : t("Connect an account")}
            about={t("The credentials are checked, and stored encrypted. The account starts in dry run.")}
          >
            <CredentialsForm tenant={tenant} />
          </Card>
          {current && <Doctor params={{ tenant, account: current.id }} />}
        </>
      )}
    </Loaded>
  );
}

function CredentialsForm({ tenant, renewing }: { tenant: string; renewing?: Account }): ReactNode {
  const { isOperator } = useMe();
  const taken = useAccounts(tenant).data?.items.map(({ id }) => id);
  const [marketplace, setMarketplace] = useState(renewing?.marketplace ?? marketplaces()[0]?.id ?? "");
  const [sandbox, setSandbox] = useState(renewing?.sandbox ?? false);
  const [prefersLink, setPrefersLink] = useState(true);
  const { fields = [], consent } = marketplaces().find(({ id }) => id === marketplace) ?? {};
  const hasLink = sandbox ? consent?.sandbox : consent?.real;
  const byLink = hasLink && prefersLink;
  const asked = fields.filter(({ name }) => !byLink || consent?.fields.includes(name));

  async function connect(entries: Entries): Promise<string | undefined> {
    const account = renewing?.id ?? entries.text("account");
    if (!renewing && taken?.includes(account))
      throw new Error(
        t("There is an account {account} already. Choose another name, or renew its credentials.", {
          account,
        }),
      );
    const params = { tenant, account };
    const wanted = { marketplace, sandbox, sandboxSpeed: entries.optionalWhole("speed") };
    const values = Object.fromEntries(asked.map(({ name }) => [name, entries.text(name)]));
    if (byLink) {
      const { url, expiresAt } = await call("POST /tenants/:tenant/accounts/:account/consent", {
        params,
        body: { ...wanted, fields: values },
      });
      const hint = t(
        "It works once, until {expiresAt}. The account appears here when the seller has agreed.",
        { expiresAt: dateTime(expiresAt) },
      );
      showToCopy(t("Send this link to the seller"), t("Consent link"), url, hint);
      setQuery({ account });
      return undefined;
    }
    const { credentialsExpireAt } = await call("PUT /tenants/:tenant/accounts/:account/credentials", {
      params,
      body: { ...wanted, credentials: values },
    });
    await cache.invalidateQueries({ queryKey: ["GET /tenants/:tenant/accounts"] });
    if (!renewing) setQuery({ account, step: "warehouses" });
    return credentialsExpireAt
      ? t("{account} is connected. Its credentials expire on {time}.", {
          account,
          time: dateTime(credentialsExpireAt),
        })
      : t("{account} is connected.", { account });
  }

  return (
    <Form submit={byLink ? t("Make a consent link") : t("Check and connect")} run={connect}>
      {!renewing && (
        <>
          <Select
            label={t("Marketplace")}
            value={marketplace}
            options={marketplaceOptions()}
            onChange={({ target }) => setMarketplace(target.value)}
          />
          <Input
            key={marketplace}
            label={t("Account name")}
            name="account"
            defaultValue={taken?.includes(marketplace) ? "" : marketplace}
            required
            hint={SLUG_HINT}
          />
          {marketplaces().some((each) => each.consent?.sandbox !== false) && (
            <Choice
              label={t("It is a simulated account, in the sandbox")}
              checked={sandbox}
              onChange={({ target }) => setSandbox(target.checked)}
            />
          )}
        </>
      )}
      {hasLink && (
        <Choice
          label={t("Let the seller agree through a link")}
          hint={t("Then no secret passes through your hands.")}
          checked={prefersLink}
          onChange={({ target }) => setPrefersLink(target.checked)}
        />
      )}
      {asked.map(({ name, label, secret, optional, choices }) =>
        choices ? (
          <Select
            key={`${marketplace} ${name}`}
            {...{ name, label }}
            required={!optional}
            defaultValue={name === "environment" && renewing?.testEnvironment ? "test" : undefined}
            options={["", ...choices.map((choice) => [choice.value, choice.label] as const)]}
          />
        ) : (
          <Input
            key={`${marketplace} ${name}`}
            {...{ name, label }}
            required={!optional}
            type={secret ? "password" : "text"}
            autoComplete={secret ? "new-password" : "off"}
          />
        ),
      )}
      {sandbox && isOperator && !renewing && (
        <Input
          label={t("Sandbox speed")}
          name="speed"
          unit="×"
          placeholder="1"
          hint={t("As the sandbox account was made")}
        />
      )}
    </Form>
  );
}
