# From the root of the repository: docker build -f infra/Dockerfile -t bothy .
# The image has neither PostgreSQL nor clamd. compose.yaml supplies both.

FROM golang:1.26 AS build
WORKDIR /src
COPY services/server/go.mod services/server/go.sum ./
RUN go mod download
COPY services/server ./
ARG VERSION=devel
RUN CGO_ENABLED=0 go build -trimpath -o /bothy \
    -ldflags "-s -w -X example.com/bothy/services/server/internal/cli.version=$VERSION" ./cmd/bothy

FROM debian:trixie-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl poppler-data poppler-utils \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /var/lib/bothy bothy \
    && install -d -o bothy -g bothy -m 700 /var/lib/bothy
COPY --from=build /bothy /usr/local/bin/bothy
USER 10001
ENV BOTHY_DATA_DIR=/var/lib/bothy BOTHY_HTTP__LISTEN=:8080
VOLUME /var/lib/bothy
EXPOSE 8080
HEALTHCHECK CMD ["curl", "--fail", "--silent", "http://127.0.0.1:8080/readyz"]
ENTRYPOINT ["bothy"]
CMD ["serve"]
