// What an operator watches and does day to day: the controls that stop writes, the health of every account,
// and the inbox of things that need a person.

export * from "./controls";
export * from "./fleet";
export * from "./inbox";
export { inboxGroup, inboxItems } from "./inbox-queries";
