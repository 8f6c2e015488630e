FROM --platform=$BUILDPLATFORM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -tags nomsgpack -ldflags "-s -w -funcalign=16 -X main.release=$VERSION" -o /out/sextant ./cmd/sextant

# Alpine brings the certificates for the model's download, and wget for the health check.
FROM alpine:3.22
RUN adduser -D -H -h /data -u 10001 sextant && install -d -o sextant -g sextant /data
COPY --from=build /out/sextant /usr/local/bin/sextant
USER 10001
# The volume holds the graph, the downloaded model, and config/sextant/config.json if you add one.
ENV SEXTANT_DATA=/data/graph XDG_CACHE_HOME=/data/cache XDG_CONFIG_HOME=/data/config \
    SEXTANT_HOST=0.0.0.0 PORT=8080
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=30s --timeout=3s --start-period=30s \
    CMD wget -q -O /dev/null "http://127.0.0.1:$PORT/healthz" || exit 1
# It refuses to start without SEXTANT_GATEWAY_AUTH_TOKEN, or `serve --no-auth`.
ENTRYPOINT ["sextant"]
CMD ["serve"]
