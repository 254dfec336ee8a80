// Compares the ACLs that the guide gave with what the broker's authorizer logged.

interface Acl {
  readonly principal: string;
  readonly operation: string;
  readonly type: string;
  readonly name: string;
  readonly isPrefix: boolean;
}

/** From the output of `kafka-acls.sh --list`. */
export function parseAcls(listing: string): Acl[] {
  return listing.split("Current ACLs for resource").flatMap((part) => {
    const [, type = "", name = "", pattern] =
      /resourceType=(\w+), name=(\S+), patternType=(\w+)/.exec(part) ?? [];
    return [...part.matchAll(/principal=(\S+), host=\S+, operation=(\w+)/g)].map(
      ([, principal, operation]) => ({
        ...{ principal, operation, type, name },
        isPrefix: pattern === "PREFIXED",
      }),
    );
  });
}

export function auditAcls(acls: readonly Acl[], brokerLog: string): { denied: string[]; unused: string[] } {
  const decisions = [
    ...brokerLog.matchAll(
      /Principal = (\S+) is (Allowed|Denied) operation = (\w+) .* resource = (\w+):LITERAL:(\S+)/g,
    ),
  ].map(([, principal, verdict, operation, type, name]) => ({
    principal,
    verdict,
    operation,
    type: type.toUpperCase(),
    name,
  }));
  const wasUsed = (acl: Acl) =>
    decisions.some(
      ({ principal, operation, type, name }) =>
        [principal, operation, type].join() === [acl.principal, acl.operation, acl.type].join() &&
        (acl.isPrefix ? name.startsWith(acl.name) : name === acl.name),
    );
  const describe = ({ principal, operation, type, name }: Omit<Acl, "isPrefix">) =>
    `${principal} ${operation} ${type} ${name}`;
  return {
    denied: [...new Set(decisions.filter(({ verdict }) => verdict === "Denied").map(describe))],
    unused: acls.filter((acl) => !wasUsed(acl)).map(describe),
  };
}
