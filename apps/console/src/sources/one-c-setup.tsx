import type { ReactNode } from "react";

import { call, useMe } from "../api";
import { t } from "../language/text";
import { FormDialog } from "../ui/actions";
import { Card } from "../ui/basics";
import { Input, SLUG_HINT } from "../ui/fields";
import { showSecret } from "../ui/overlays";

function ToCopy(input: { label: string; value: string; hint?: string }): ReactNode {
  return <Input {...input} readOnly onFocus={({ target }) => target.select()} />;
}

export function OneCSetup({ tenant }: { tenant: string }): ReactNode {
  const { isOperator } = useMe();
  return (
    <Card
      title={t("What to enter in 1C")}
      about={t(
        "In its exchange with a site (Обмен с сайтом). Turn on products, and orders if 1C should get them, and set a schedule.",
      )}
      actions={
        isOperator && (
          <FormDialog
            label={t("Make a key for 1C")}
            submit={t("Make key")}
            run={async (entries) => {
              const { secret } = await call("POST /keys", {
                body: { name: entries.text("name"), scope: "tenant", tenant },
              });
              showSecret(t("The password for 1C"), secret);
            }}
          >
            <Input
              label={t("Name")}
              name="name"
              required
              wide
              defaultValue={`${tenant}-1c`}
              hint={SLUG_HINT}
            />
          </FormDialog>
        )
      }
    >
      <div className="stack">
        <ToCopy
          label={t("Site address (Адрес сайта)")}
          value={`${location.origin}/v1/tenants/${tenant}/commerceml`}
          hint={t("1C's computer must be able to reach it")}
        />
        <ToCopy label={t("User (Имя пользователя)")} value="1c" hint={t("Any name will do")} />
        <p>
          {t("The password (Пароль) is an API key that may change this seller.")}{" "}
          {isOperator
            ? t("Make one for 1C alone, so that it can be revoked under Keys.")
            : t("Ask your operator to make one for 1C.")}
        </p>
      </div>
    </Card>
  );
}
