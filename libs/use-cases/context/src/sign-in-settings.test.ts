import { readSignInSettings } from "./sign-in-settings";

const CONSOLE = "https://shelfsync.example.com";
const withIssuer = (issuer) => ({
  SHELFSYNC_OIDC_ISSUER: issuer,
  SHELFSYNC_OIDC_CLIENT_ID: "console",
  SHELFSYNC_OIDC_CLIENT_SECRET: "secret",
});

test("sign-in is off with no settings, and half of them are an error that names the rest", () => {
  expect(readSignInSettings(undefined, { SHELFSYNC_OIDC_ISSUER: "" })).toBeUndefined();
  expect(() => readSignInSettings(CONSOLE, { SHELFSYNC_OIDC_CLIENT_ID: "console" })).toThrow(
    "SHELFSYNC_OIDC_ISSUER is not set\nSHELFSYNC_OIDC_CLIENT_SECRET is not set",
  );
});

test.each(["https://id.example.com/realms/a", "http://127.0.0.1:9/", "http://localhost/", "http://[::1]/"])(
  "%s can be the issuer",
  (issuer) => expect(readSignInSettings(CONSOLE, withIssuer(issuer))).toMatchObject({ issuer }),
);

test.each(["http://id.example.com", "http://127.0.0.1.example.com", "ftp://localhost", "id.example.com"])(
  "%s can be neither the issuer nor the console",
  (address) => {
    expect(() => readSignInSettings(CONSOLE, withIssuer(address))).toThrow("SHELFSYNC_OIDC_ISSUER: must be");
    expect(() => readSignInSettings(address, withIssuer(CONSOLE))).toThrow("SHELFSYNC_PUBLIC_URL must be");
  },
);
