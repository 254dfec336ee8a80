// The generated types, looked up by the name that a route has in services/api.

import type { components, paths } from "../.generated/api";

type Method = "get" | "post" | "put" | "patch" | "delete";

/** `/v1/keys/{id}` becomes `/keys/:id`. */
type RoutePath<Path> = Path extends `${infer Before}{${infer Name}}${infer After}`
  ? RoutePath<`${Before}:${Name}${After}`>
  : Path extends `/v1${infer Rest}`
    ? Rest
    : never;

type Entry = {
  [Path in keyof paths]: {
    [Each in Method]: paths[Path][Each] extends object
      ? [name: `${Uppercase<Each>} ${RoutePath<Path>}`, operation: paths[Path][Each]]
      : never;
  }[Method];
}[keyof paths];
type Operations = { [Each in Entry as Each[0]]: Each[1] };

type Content<Message> = Message extends { content: infer ByType } ? ByType[keyof ByType] : never;

/** Such as `GET /tenants/:tenant`. */
export type RouteName = keyof Operations;

export type Query<Name extends RouteName> = NonNullable<Operations[Name]["parameters"]["query"]>;
export type Body<Name extends RouteName> = Content<Operations[Name]["requestBody"]>;
export type Reply<Name extends RouteName> = Content<Operations[Name]["responses"][200]>;
/** One item of a list. */
export type Item<Name extends RouteName> = Reply<Name> extends { items: (infer Each)[] } ? Each : never;
export type Problem = Content<components["responses"]["problem"]>;

type InputOf<Operation extends Operations[RouteName]> = Pick<Operation["parameters"], "query"> &
  (Operation["parameters"] extends { path: infer Params } ? { params: Params } : unknown) &
  (Operation extends { requestBody: infer Given } ? { body: Content<Given> } : unknown);

export type Input<Name extends RouteName> = InputOf<Operations[Name]>;
