# Never built: see docs/deploying.md. From the repository's root:
#   docker build --file deploy/Dockerfile --tag pullwright .
# Debian 13 has bubblewrap 0.11, the first with overlays.
FROM node:20-trixie AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && mkdir packed && npm pack --ignore-scripts --pack-destination /source/packed
WORKDIR /opt/pullwright
# Temporal's packages are optional, so they are asked for by name, at the versions that the tests run.
# hadolint ignore=DL3016,SC2086
RUN temporal="$(node --print "Object.entries(require('/source/package.json').peerDependencies) \
      .filter(([name]) => name.startsWith('@temporalio/')).map((each) => each.join('@')).join(' ')")" \
    && npm install --omit=dev /source/packed/pullwright-*.tgz $temporal

FROM node:20-trixie-slim
# Debian keeps only the newest build of a package, so a pinned version would soon be gone.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap ca-certificates git openssh-client tini \
    && rm -rf /var/lib/apt/lists/* \
    && install --directory --owner 1000 --group 1000 --mode 0700 /var/lib/pullwright
COPY --from=build /opt/pullwright /opt/pullwright
RUN ln --symbolic /opt/pullwright/node_modules/.bin/pullwright /usr/local/bin/pullwright
ENV PULLWRIGHT_HOME=/var/lib/pullwright
USER 1000:1000
WORKDIR /var/lib/pullwright
EXPOSE 7855
# Sandboxes leave processes behind that someone must wait for.
ENTRYPOINT ["tini", "--", "pullwright"]
CMD ["--help"]
