import type { ReactNode } from "react";

import type { Account } from "../api";
import { t } from "../language/text";
import { Notice, type Parent } from "../ui/basics";

export interface StepProps {
  readonly params: { readonly tenant: string; readonly account: string };
  readonly account: Account;
}

interface Job {
  readonly state: string;
  readonly error: string | null;
}

const RUNNING_MS = 1000;

export const whileRunning = (job: Job | undefined): number | false => job?.state === "running" && RUNNING_MS;

/** Its children say what a running job is doing. */
export function JobNotice({ job: { state, error }, children }: Parent & { job: Job }): ReactNode {
  if (state === "failed")
    return <Notice tone="bad">{t("It failed: {error}", { error: error ?? "" })}</Notice>;
  return (
    state === "running" && (
      <Notice tone={error ? "warn" : "info"}>
        {children} {error && t("It is trying again after: {error}", { error })}
      </Notice>
    )
  );
}
