#!/bin/sh
# Lets the Kafka user `analyst` read Shelfsync's public topics, in groups whose names start with "analytics.".
# NOT RUN: the local broker has no authorizer.
set -eu

acl() {
  kafka-acls.sh --bootstrap-server "$BROKER" --command-config admin.properties --add --allow-principal User:analyst "$@"
}

# One by one, since the prefix "shelfsync." includes the internal topics. Grant none of Kafka Connect's own topics either.
for topic in inventory stock.desired price.desired listing.desired accounts orders deliveries changes; do
  acl --operation Read --operation Describe --topic "shelfsync.$topic.v1"
done

# Never a group under "shelfsync.": a stranger in a service's group takes its partitions and stops its work.
acl --operation Read --group analytics. --resource-pattern-type prefixed
