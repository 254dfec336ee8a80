import { createClient } from "@shelfsync/client";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";

import { LanguageSwitch } from "../language/switch";
import { t } from "../language/text";
import logo from "../logo.svg";
import { ProviderButton } from "../people/provider-button";
import { signIn } from "../session";
import { Notice } from "../ui/basics";
import { Entries } from "../ui/entries";
import { Choice, Input } from "../ui/fields";

export function SignIn({
  signInUrl,
  endedBecause,
}: {
  signInUrl: string | null;
  endedBecause?: string;
}): ReactNode {
  const attempt = useMutation({
    async mutationFn(entries: Entries) {
      await createClient({ url: "", key: entries.text("key") })("GET /me", {});
      signIn(entries.text("key"), entries.has("stay") ? localStorage : sessionStorage);
    },
  });
  const refusal = attempt.error?.message ?? endedBecause;
  return (
    <main className="sign-in">
      <form
        className="card"
        onSubmit={(event) => {
          event.preventDefault();
          attempt.mutate(new Entries(event.currentTarget));
        }}
      >
        <h1 className="brand">
          <img src={logo} alt="" /> {t("Sign in to Shelfsync")}
        </h1>
        {refusal && <Notice tone="bad">{refusal}</Notice>}
        {signInUrl && <ProviderButton url={signInUrl}>{t("Sign in with your organisation")}</ProviderButton>}
        <Input
          label={t("API key")}
          name="key"
          type="password"
          autoComplete="current-password"
          pattern="[ -~]+"
          required
          autoFocus={!signInUrl}
          hint={t("An operator makes one under Keys. What you change is recorded under its name.")}
        />
        <Choice label={t("Stay signed in on this device")} name="stay" />
        <button className={signInUrl ? undefined : "primary"} aria-busy={attempt.isPending}>
          {signInUrl ? t("Sign in with the key") : t("Sign in")}
        </button>
        <LanguageSwitch />
      </form>
    </main>
  );
}
