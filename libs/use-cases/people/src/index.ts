// People sign in through an OpenID Connect provider, and have a role for each seller, or one for the whole fleet.
// A request acts under one role, which makes it a caller like a key's.

export * from "./manage";
export * from "./provider";
export * from "./role-queries";
export * from "./roles";
export * from "./sessions";
