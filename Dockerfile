# chDB needs glibc, so this can't be Alpine.
FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY . .
RUN npm ci --no-audit --no-fund && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates git \
  && rm -rf /var/lib/apt/lists/* && install -d -o node -m 700 /data
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/example example
RUN ln -s /app/dist/cli.js /usr/local/bin/culprit
USER node
ENV CULPRIT_DATA=/data/culprit CULPRIT_CACHE=/data/cache
VOLUME /data
EXPOSE 7357
ENTRYPOINT ["culprit"]
CMD ["serve", "--host", "0.0.0.0"]
