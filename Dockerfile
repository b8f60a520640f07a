# drywarp with the usual build tools, and nothing of NVIDIA's. Every command runs under `drywarp build`:
#   docker build -t drywarp .
#   docker run --rm -v "$PWD:/work" drywarp make test
FROM debian:13-slim AS package
RUN apt-get update && apt-get install --yes --no-install-recommends make
COPY . /drywarp
RUN make -C /drywarp package

FROM debian:13-slim
COPY --from=package /drywarp/build/packages/*.deb /tmp/
RUN apt-get update && apt-get install --yes --no-install-recommends /tmp/*.deb cmake g++ make ninja-build \
    libomp-19-dev libopenblas0-pthread && rm -rf /tmp/*.deb /var/lib/apt/lists/*
# For builds that name the toolkit's usual place.
RUN ln -s /usr/libexec/drywarp/toolkit /usr/local/cuda
WORKDIR /work
ENTRYPOINT ["drywarp", "build", "--"]
CMD ["bash"]
