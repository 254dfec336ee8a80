import type { ReactNode } from "react";

import { call, useApi } from "../api";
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
      showToCopy("Notifications are on", "Secret URL", url, `${message} It is not shown again.`);
    else inform("Notifications are on", <p>{message}</p>);
  }
  async function turnOff(): Promise<string> {
    await call("DELETE /tenants/:tenant/accounts/:account/notifications", { params });
    return "Notifications are off.";
  }
  const renewal = {
    title: "Set notifications up again?",
    yes: "Replace the URL",
    body: "The present URL stops working. If it was entered in the marketplace's portal, the new one must be entered there.",
  };
  const ending = {
    title: "Turn notifications off?",
    yes: "Turn them off",
    body: "Orders still come in by polling, a little later. The URL stops working, and the marketplace is not told.",
  };
  return (
    <Card
      title="Notifications"
      about="The marketplace says when there is a new order, so that other listings follow sooner. Polling goes on either way."
      actions={
        status.data?.available && (
          <>
            <Action ask={isOn ? renewal : undefined} run={turnOn}>
              {isOn ? "Set up again" : "Turn on"}
            </Action>
            {isOn && (
              <Action ask={ending} run={turnOff}>
                Turn off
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
              of={{ "Turned on": <Ago at={since} />, "Last one": lastAt ? <Ago at={lastAt} /> : "None yet" }}
            />
          ) : (
            <Empty>{available ? "They are off." : "This marketplace has none that Shelfsync can use."}</Empty>
          )
        }
      </Loaded>
    </Card>
  );
}
