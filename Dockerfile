# Any image of Debian 12 will do as the base. See docs/containers.md.
ARG BASE_IMAGE=debian:12-slim

FROM ${BASE_IMAGE} AS build
WORKDIR /src
COPY scripts/packages.sh scripts/other-systems.sh scripts/civetweb.sh scripts/runtime-depends.sh scripts/
RUN bash -ec 'source scripts/packages.sh; install_packages "${build_packages[@]}" git; scripts/civetweb.sh'
COPY . .
# .dockerignore lets in just enough of .git to name the revision.
RUN mkdir -p .git/objects .git/refs \
 && cmake -B build -G Ninja -DIBSCOPE_TESTS=OFF -DIBSCOPE_CIVETWEB_SOURCE=/src/build-civetweb \
 && cmake --build build --parallel "$(nproc)" --target ibscope \
 && DESTDIR=/stage cmake --install build --prefix /usr --strip \
 && scripts/runtime-depends.sh build/ibscope >/stage/depends

FROM ${BASE_IMAGE}
LABEL org.opencontainers.image.title=ibscope \
      org.opencontainers.image.description="Prometheus exporter for InfiniBand"
COPY --from=build /stage/depends /tmp/depends
RUN apt-get update -qq \
 && DEBIAN_FRONTEND=noninteractive apt-get satisfy -qq --no-install-recommends "$(cat /tmp/depends)" \
 && rm -rf /tmp/depends /var/lib/apt/lists/* /var/cache/apt/*.bin /var/cache/apt/archives/*.deb \
 && groupadd --gid 9315 ibscope \
 && useradd --uid 9315 --gid ibscope --home-dir /var/lib/ibscope --shell /usr/sbin/nologin ibscope \
 && install -d -o ibscope -g ibscope -m 0770 /var/lib/ibscope
COPY --from=build /stage/usr/bin/ibscope /usr/bin/
COPY --from=build /stage/usr/share/ibscope /usr/share/ibscope
COPY --from=build /stage/usr/share/doc/ibscope/notices /usr/share/doc/ibscope/notices
# As numbers, so that Kubernetes can tell that this is not root.
USER 9315:9315
WORKDIR /var/lib/ibscope
EXPOSE 9315
ENTRYPOINT ["/usr/bin/ibscope"]
