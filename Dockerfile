FROM node:24-trixie-slim AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/root/.npm node scripts/run.js exec node scripts/assemble.js

FROM node:24-trixie-slim
ENV NODE_ENV=production
WORKDIR /opt/shelfsync
COPY --from=build /src/LICENSE ./
COPY --from=build /src/dist ./
# A volume that is mounted here takes this owner.
RUN install -d -o 1000 -g 1000 -m 750 /var/lib/shelfsync/connect-secrets
# The image's user `node`, by number so that Kubernetes can tell that it is not root. It cannot change the code.
USER 1000:1000
# HTTP for api and listing-sync; health and metrics for every service.
EXPOSE 8080 9464
ENTRYPOINT ["node", "/opt/shelfsync/apps/cli/dist/main.js"]
CMD ["--help"]
