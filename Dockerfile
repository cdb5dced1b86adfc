# docs/installing.md says how to run it. By itself it listens only inside its container.
FROM debian:12 AS build
COPY . /source
RUN /source/scripts/package.sh

FROM debian:12
RUN --mount=from=build,source=/source/build,target=/build \
    apt-get update && apt-get install --yes --no-install-recommends /build/maitre_*.deb && \
    rm -rf /var/lib/apt/lists/*
USER maitre
ENV XDG_DATA_HOME=/var/lib
VOLUME /var/lib/maitre
ENTRYPOINT ["maitre-server"]
