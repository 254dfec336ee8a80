// What every use case is given: the database and settings, the caller, and a connection to an account.

export {
  allowedAddresses,
  allowedClient,
  loginHeader,
  readAddressPolicy,
  type AddressPolicy,
} from "./addresses";
export * from "./caller";
export * from "./context";
export * from "./each-seller";
export * from "./field-permissions";
export * from "./open-account";
export * from "./permissions";
export * from "./refusal";
export * from "./settings";
export type { SignInSettings } from "./sign-in-settings";
