import type { ReactNode } from "react";

import { call, useApi } from "../api";
import { t } from "../language/text";
import type { StepProps } from "../onboarding/step";
import { Action } from "../ui/actions";
import { Ago, Card, Empty, Figures, Loaded } from "../ui/basics";
import { inform, showToCopy } from "../ui/overlays";

export function Notifications({ params }: Pick<StepProps, "params">): ReactNode {
  const status = useApi("GET /tenants/:tenant/accounts/:account/notifications", { params });
  const isOn = status.data?.on === true;
  async function turnOn(): Promise<void> {
    const { url, subscribed, message } = await call("POST /tenants/:tenant/accounts/:account/notifications", {
      params,
    });
    if (url && !subscribed)
      showToCopy(
        t("Notifications are on"),
        t("Secret URL"),
        url,
        t("{message} It is not shown again.", { message }),
      );
    else inform(t("Notifications are on"), <p>{message}</p>);
  }
  async function turnOff(): Promise<string> {
    await call("DELETE /tenants/:tenant/accounts/:account/notifications", { params });
    return t("Notifications are off.");
  }
  const renewal = {
    title: t("Set notifications up again?"),
    yes: t("Replace the URL"),
    body: t(
      "The present URL stops working. If it was entered in the marketplace's portal, the new one must be entered there.",
    ),
  };
  const ending = {
    title: t("Turn notifications off?"),
    yes: t("Turn them off"),
    body: t(
      "Orders still come in by polling, a little later. The URL stops working, and the marketplace is not told.",
    ),
  };
  return (
    <Card
      title={t("Notifications")}
      about={t(
        "The marketplace says when there is a new order, so that other listings follow sooner. Polling goes on either way.",
      )}
      actions={
        status.data?.available && (
          <>
            <Action ask={isOn ? renewal : undefined} run={turnOn}>
              {isOn ? t("Set up again") : t("Turn on")}
            </Action>
            {isOn && (
              <Action ask={ending} run={turnOff}>
                {t("Turn off")}
              </Action>
            )}
          </>
        )
      }
    >
      <Loaded query={status}>
        {({ available, since, lastAt }) =>
          since ? (
            <Figures
              of={{
                [t("Turned on")]: <Ago at={since} />,
                [t("Last one")]: lastAt ? <Ago at={lastAt} /> : t("None yet"),
              }}
            />
          ) : (
            <Empty>
              {available ? t("They are off.") : t("This marketplace has none that Shelfsync can use.")}
            </Empty>
          )
        }
      </Loaded>
    </Card>
  );
}
