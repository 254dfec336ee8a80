import type { ReactNode } from "react";

import { t } from "../language/text";
import type { Parent } from "../ui/basics";

const PAGE_BEFORE = "shelfsync-page-before-sign-in";

const FAILURES: Partial<Record<string, string>> = {
  unreachable: t("Your organisation's sign-in service does not answer. Try again later."),
  stale: t("That sign-in took too long, or was begun in another window. Try again."),
  denied: t("Your organisation did not let you sign in."),
};

export const signInFailureInWords = (reason: string): string =>
  FAILURES[reason] ?? t("The sign-in failed. An operator finds the cause in the API's log.");

/** The page that was open before the trip to the provider. It never leaves this tab, so no link can choose it. */
export function takePageBeforeSignIn(): string | null {
  const hash = sessionStorage.getItem(PAGE_BEFORE);
  sessionStorage.removeItem(PAGE_BEFORE);
  return hash;
}

export function ProviderButton({ url, children }: Parent & { url: string }): ReactNode {
  function go(): void {
    sessionStorage.setItem(PAGE_BEFORE, location.hash);
    location.assign(url);
  }
  return (
    <button type="button" className="primary" onClick={go}>
      {children}
    </button>
  );
}
