import { unescape } from "node:querystring";

export interface Login {
  readonly username: string;
  readonly password: string;
}

/** HTTP clients quote an address in their errors, so the login is taken out of it first (G12). */
export function splitLogin(url: string): { address: string; login: Login | undefined } {
  const { origin, pathname, username, password } = new URL(url);
  return {
    address: origin + pathname.replace(/\/$/, ""),
    login: username || password ? { username: unescape(username), password: unescape(password) } : undefined,
  };
}

export function authorizationFor(login: ReturnType<typeof splitLogin>["login"]): Record<string, string> {
  if (!login) return {};
  return { authorization: `Basic ${Buffer.from(`${login.username}:${login.password}`).toString("base64")}` };
}
