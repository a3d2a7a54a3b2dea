# From the repository's root: docker build -f deploy/Dockerfile -t countersign .
FROM golang:1.26 AS build
WORKDIR /src
ENV GOWORK=off CGO_ENABLED=0
COPY go.mod go.sum ./
RUN go mod download
COPY . .
# The build sees no git checkout, so name the commit: --build-arg VERSION=$(git rev-parse --short=12 HEAD)
ARG VERSION
RUN go build -trimpath -ldflags "-X main.buildVersion=$VERSION" -o /out/countersign ./cmd/countersign && mkdir -m 700 /out/data

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/countersign /usr/local/bin/
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
ENV COUNTERSIGN_DATA=/data COUNTERSIGN_HTTP=0.0.0.0:8420
VOLUME /data
EXPOSE 8420
ENTRYPOINT ["/usr/local/bin/countersign"]
CMD ["serve"]
