// Our own registrations with the marketplaces that have consent links.

import { columnOf, type Credentials } from "@shelfsync/catalog";
import { marketplaceNamed } from "@shelfsync/registry";
import { readSettings } from "@shelfsync/runtime";
import { z } from "zod";

/** The application that the sandbox knows. A real secret is never sent there. */
const SANDBOX_APPLICATION = "sandbox-application";

/** Such as SHELFSYNC_AMAZON_CLIENT_ID. */
export const settingOf = (marketplace: string, field: string): string =>
  `SHELFSYNC_${marketplace}_${columnOf(field)}`.replaceAll("-", "_").toUpperCase();

/** Undefined if there is none. Settings that are given in part are an error. */
export function readApplication(marketplace: string, sandbox: boolean): Credentials | undefined {
  const { applicationFields: fields, applicationFlags: flags = [] } =
    marketplaceNamed(marketplace).consent ?? {};
  if (!fields) return undefined;
  if (sandbox) return Object.fromEntries(fields.map((field) => [field, `${SANDBOX_APPLICATION}-${field}`]));
  const names = fields.map((field) => settingOf(marketplace, field));
  if (names.every((name) => !process.env[name])) return undefined;
  const flag = z.enum(["true", "false"]).default("false");
  const settings = readSettings<Record<string, z.ZodType<string>>>({
    ...Object.fromEntries(names.map((name) => [name, z.string().trim()])),
    ...Object.fromEntries(flags.map((field) => [settingOf(marketplace, field), flag])),
  });
  return Object.fromEntries(
    [...fields, ...flags].map((field) => [field, settings[settingOf(marketplace, field)] ?? ""]),
  );
}
