# From the repository root: docker build --file deploy/Dockerfile --tag slided:0.3.0 .

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --bin slided && deploy/rootfs.sh target/release/slided /rootfs

FROM scratch AS runtime
COPY --from=build /rootfs/system /
# A new volume takes its owner from this folder. Nothing else is written, so the root can be read-only.
COPY --from=build --chown=65532:65532 /rootfs/var /var
USER 65532:65532
ENV PATH=/usr/bin \
    SLIDED_LISTEN=0.0.0.0:50051 \
    SLIDED_ADMIN_LISTEN=0.0.0.0:9090 \
    SLIDED_TABLE_DIR=/var/lib/slided
EXPOSE 50051 9090
ENTRYPOINT ["/usr/bin/slided"]
CMD ["serve", "--prepare", "4x4:compact"]
