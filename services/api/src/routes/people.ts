import { slug } from "@shelfsync/catalog";
import { PERMISSIONS } from "@shelfsync/context";
import * as people from "@shelfsync/people";
import { z } from "zod";

import { operator } from "../http/needs";
import { route } from "../http/route";
import { paged } from "./paged";

/** A role can hold any permission, so a narrowed key could use one to widen itself. */
const mayGrant = operator(...PERMISSIONS.filter((name) => name !== "settings"));

export const peopleRoutes = [
  route("GET /people", {
    summary: "List people, once for each of their roles",
    needs: operator(),
    ...paged(people.peopleList, { tenant: slug.optional() }),
  }),
  route("POST /people", {
    summary: "Give a person a role for a seller, or for the whole fleet. No mail is sent",
    needs: mayGrant,
    body: people.invitation,
    reply: people.personRole,
    handle: (call) => people.invite(call, call.body),
  }),
  route("PATCH /people/:email", {
    summary: "Change one of a person's roles, or say who an invited person is at the provider",
    needs: mayGrant,
    body: people.roleChange,
    reply: people.personRole.extend({ changed: z.boolean() }),
    handle: (call) => people.changeRole(call, call.params.email, call.body),
  }),
  route("DELETE /people/:email", {
    summary: "Remove a person, or one of their roles",
    needs: operator(),
    query: people.removal,
    reply: z.object({ removed: z.array(people.personRole) }),
    handle: async (call) => ({ removed: await people.removeRoles(call, call.params.email, call.query) }),
  }),
];
