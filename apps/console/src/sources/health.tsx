import type { ReactNode } from "react";

import { NONE } from "../format";
import { t } from "../language/text";
import { Ago, Badge, type Tone } from "../ui/basics";
import { callsUs, type Source } from "./kinds";

const HEALTH: Readonly<Record<Source["health"], [Tone, string]>> = {
  waiting: ["info", t("Waiting for data")],
  ok: ["good", t("Healthy")],
  quiet: ["warn", t("Quiet")],
  failing: ["bad", t("Failing")],
  paused: ["warn", t("Paused")],
};

export function Health({ source }: { source: Source }): ReactNode {
  const [tone, label] = HEALTH[source.health];
  return <Badge tone={tone}>{label}</Badge>;
}

export const when = (at: string | null): ReactNode => (at ? <Ago at={at} /> : NONE);

export function nextRunOf(source: Source): ReactNode {
  const { running, nextRunAt, health } = source;
  if (running) return t("Running now");
  if (health === "paused") return NONE;
  if (callsUs(source)) return t("When 1C calls");
  // Within seconds, a time would read as past.
  return nextRunAt && Date.parse(nextRunAt) - Date.now() <= 5000 ? t("In a moment") : when(nextRunAt);
}
