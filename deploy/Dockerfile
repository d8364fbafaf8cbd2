# From the repository's root: docker build -f deploy/Dockerfile -t dragline .
FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY . .
# On Node 22 the SQLite driver comes with its binary, so no install script is needed.
RUN npm ci --ignore-scripts && npm run build && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
COPY --from=build /app/package.json /app/
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/dist /app/dist
RUN ln -s /app/dist/ui/cli/main.js /usr/local/bin/dragline && install -d -o node /data
USER node
WORKDIR /data
ENTRYPOINT ["dragline"]
