FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG COMMIT
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.commit=${COMMIT}" -o /seckill ./cmd/seckill

# The image holds no Redis or MariaDB: name all three stores in its environment.
FROM alpine:3.22
COPY --from=build /seckill /usr/local/bin/seckill
USER 65532:65532
ENV SECKILL_LISTEN=0.0.0.0:8080
EXPOSE 8080
HEALTHCHECK --interval=5s --timeout=3s --start-period=60s \
  CMD wget -q -O /dev/null "http://127.0.0.1:${SECKILL_LISTEN##*:}/readyz"
ENTRYPOINT ["seckill"]
CMD ["serve"]
