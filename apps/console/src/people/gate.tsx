import { useMutation } from "@tanstack/react-query";
import { Fragment, useEffect, type ReactNode } from "react";

import { LanguageSwitch } from "../language/switch";
import { t } from "../language/text";
import logo from "../logo.svg";
import { goTo, sellerHref, useTenantInView } from "../router";
import { actFor, FLEET, readVisit, session, signOut, type Person } from "../session";
import { SignIn } from "../shell/sign-in";
import { Notice, type Parent } from "../ui/basics";
import { ProviderButton } from "./provider-button";

/** Shows its children to a key, or to a person with a role. They start afresh whenever that changes. */
export function Gate({ children }: Parent): ReactNode {
  const { key, visit, endedBecause } = session.use();
  const isUnread = key === null && !visit;
  useEffect(() => {
    if (isUnread) void readVisit();
  }, [isUnread]);
  if (key !== null) return <Fragment key={key}>{children}</Fragment>;
  if (!visit) return null;
  const { person, signInUrl } = visit;
  if (!person || !signInUrl) return <SignIn {...{ signInUrl, endedBecause }} />;
  if (person.roles.length === 0) return <NoRole {...{ person, signInUrl, endedBecause }} />;
  return <UnderRole person={person}>{children}</UnderRole>;
}

/** A link to another of the person's sellers switches to it, unless they are looking at the whole fleet. */
function UnderRole({ person, children }: Parent & { person: Person }): ReactNode {
  const { actingFor } = session.use();
  const inView = useTenantInView();
  const places = person.roles.map(({ tenant }) => tenant ?? FLEET);
  const preferred = actingFor === FLEET ? [FLEET, inView] : [inView, inView && FLEET, actingFor];
  const place = preferred.find((each) => each && places.includes(each)) ?? places[0] ?? "";
  useEffect(() => {
    if (place !== actingFor) actFor(place);
  }, [place, actingFor]);
  return place === actingFor && <Fragment key={place}>{children}</Fragment>;
}

export function SellerSwitch(): ReactNode {
  const { key, visit, actingFor } = session.use();
  const roles = visit?.person?.roles ?? [];
  if (key !== null || roles.length < 2) return null;
  function choose(place: string): void {
    goTo(place === FLEET ? "#/" : sellerHref(place));
    actFor(place);
  }
  return (
    <select aria-label={t("Work for")} value={actingFor} onChange={({ target }) => choose(target.value)}>
      {roles.map(({ tenant, tenantName }) => (
        <option key={tenant} value={tenant ?? FLEET}>
          {tenantName ?? t("Whole fleet")}
        </option>
      ))}
    </select>
  );
}

function NoRole({
  person: { email, isEmailVerified, subject },
  signInUrl,
  endedBecause,
}: {
  person: Person;
  signInUrl: string;
  endedBecause?: string;
}): ReactNode {
  const leaving = useMutation({ mutationFn: signOut });
  const failure = leaving.error?.message ?? endedBecause;
  return (
    <main className="sign-in">
      <form className="card">
        <h1 className="brand">
          <img src={logo} alt="" /> {t("You have no access yet")}
        </h1>
        <p>
          {isEmailVerified && email
            ? t(
                "You are signed in as {email}, who has no role here. Ask an operator to invite that address.",
                { email },
              )
            : t(
                "Your organisation has not confirmed your e-mail address, so an invitation cannot find you. Give an operator your ID.",
              )}
        </p>
        <p className="quiet">
          {t("Your ID")}: <code>{subject}</code>
        </p>
        {failure && <Notice tone="bad">{failure}</Notice>}
        <ProviderButton url={signInUrl}>{t("Try again")}</ProviderButton>
        <button type="button" onClick={() => leaving.mutate()}>
          {t("Sign out")}
        </button>
        <LanguageSwitch />
      </form>
    </main>
  );
}
