# The arena server, with its browser client inside. From the root of the checkout:
#
#   docker build -f deploy/Dockerfile -t retick .
#   docker run -p 7777:7777/udp -p 8080:8080 -p 8080:8080/udp retick
#
# For your own game, name its main package in place of ./cmd/retick.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN go run ./cmd/retick wasm cmd/retick/built
ARG TARGETARCH
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -tags release -o /out/retick ./cmd/retick

# It has root certificates, for a Redis behind TLS, and no shell.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/retick /retick
# A number, since Kubernetes cannot tell from a name that it is not root.
USER 65532
# Agones' sidecar holds port 8080, so agones/fleet.yaml sets another.
ENV RETICK_LISTEN=:7777 RETICK_HTTP=:8080 RETICK_LOG_FORMAT=json
EXPOSE 7777/udp 8080/tcp 8080/udp
ENTRYPOINT ["/retick"]
CMD ["serve"]
