FROM rust:1.100-bookworm AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry --mount=type=cache,target=/source/target \
    cargo install --locked --path . --root /usr/local

FROM debian:bookworm-slim
# The certificates are for TLS to the stores and to sign-in providers; curl is for the health check.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 rankwire \
    && install -d -o rankwire -m 0700 /data
COPY --from=build /usr/local/bin/rankwire /usr/local/bin/rankwire
USER 10001
ENV RANKWIRE_LISTEN=0.0.0.0:8000 RANKWIRE_DATA_DIR=/data RANKWIRE_STATE_DIR=/data/state
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s CMD ["curl", "-fsS", "http://127.0.0.1:8000/readyz"]
ENTRYPOINT ["rankwire"]
CMD ["serve"]
