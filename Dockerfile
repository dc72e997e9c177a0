ARG BASE=python:3.13-slim

FROM ${BASE} AS build
RUN python3 -m venv /opt/gramvec
COPY pyproject.toml constraints.txt README.md LICENSE /source/
COPY core /source/core
COPY trainer /source/trainer
COPY service /source/service
RUN /opt/gramvec/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM ${BASE}
COPY --from=build /opt/gramvec /opt/gramvec
COPY deploy/entrypoint.sh deploy/compile_kernels.py /opt/gramvec/
# /dev/shm is writable even on a read-only file system.
ENV PATH=/opt/gramvec/bin:$PATH \
    GRAMVEC_CACHE=/opt/gramvec/cache \
    GRAMVEC_HOST=0.0.0.0 \
    GRAMVEC_SNAPSHOT_DIR=/snapshots \
    TMPDIR=/dev/shm
RUN python3 /opt/gramvec/compile_kernels.py \
    && useradd --uid 10001 gramvec \
    && install -d -o gramvec -g gramvec /models /snapshots
USER 10001
WORKDIR /models
VOLUME /snapshots
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=3s --start-period=60s CMD ["python3", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ.get('GRAMVEC_PORT', 8000))); c.request('GET', '/health'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["/opt/gramvec/entrypoint.sh"]
CMD ["serve"]
