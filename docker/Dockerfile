# From the top of the checkout: docker build -f docker/Dockerfile -t runsilo .
FROM debian:bookworm-slim AS build
COPY . /source
WORKDIR /source
RUN sh scripts/deps.sh install build codec otf2 page && make -j"$(nproc)" deb

FROM debian:bookworm-slim
COPY --from=build /source/build/*.deb /tmp/
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        /tmp/runsilo_*.deb gnuplot-nox postgresql-client \
    && rm -rf /tmp/runsilo_*.deb /var/lib/apt/lists/* \
    && useradd --create-home runsilo
USER runsilo
EXPOSE 9122
ENTRYPOINT ["runsilo"]
CMD ["serve", "--host", "0.0.0.0"]
