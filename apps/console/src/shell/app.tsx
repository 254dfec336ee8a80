import { Component, useEffect, useRef, type ReactNode } from "react";

import { Me, useApi } from "../api";
import { ControlBanner, KillSwitch } from "../controls/kill-switch";
import { t } from "../language/text";
import { Gate, SellerSwitch } from "../people/gate";
import { ReviewDialog } from "../preview/review";
import { useAddress } from "../router";
import { Loaded, Notice, type Parent } from "../ui/basics";
import { Overlays } from "../ui/overlays";
import { CurrentPage } from "./pages";
import { SellerPicker, Sidebar } from "./sidebar";

export function App(): ReactNode {
  return (
    <Gate>
      <SignedIn />
    </Gate>
  );
}

function SignedIn(): ReactNode {
  const me = useApi("GET /me", {}, false);
  // If this fails the pages still work, and show ids in place of names until a later try succeeds.
  const marketplaces = useApi("GET /marketplaces", {}, false);
  return me.data && (marketplaces.isSuccess || marketplaces.isFetched) ? (
    <Me value={me.data}>
      <Shell />
      <ReviewDialog />
      <Overlays />
    </Me>
  ) : (
    <div className="page">
      <Loaded query={me}>{() => null}</Loaded>
    </div>
  );
}

function Shell(): ReactNode {
  const page = JSON.stringify(useAddress().path);
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    main.current?.focus();
    scrollTo(0, 0);
  }, [page]);
  return (
    <div className="shell">
      <Sidebar />
      <div className="work">
        <div className="top">
          <header className="bar">
            <div className="row">
              <SellerSwitch />
              <SellerPicker />
            </div>
            <KillSwitch />
          </header>
          <ControlBanner />
        </div>
        <main ref={main} tabIndex={-1}>
          <ErrorBoundary key={page}>
            <CurrentPage />
          </ErrorBoundary>
        </main>
      </div>
    </div>
  );
}

/** A page that breaks must not take the kill switch with it. */
class ErrorBoundary extends Component<Parent, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    const { error } = this.state;
    return error ? (
      <div className="page">
        <Notice tone="bad">{t("This page could not be shown: {message}", { message: error.message })}</Notice>
      </div>
    ) : (
      this.props.children
    );
  }
}
