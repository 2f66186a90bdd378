# docker build --tag sparring:local .
# With wheels in wheels/ (`make wheels`), the build uses those and no network.
ARG BASE=python:3.14-slim

FROM $BASE AS libraries
# cpu or cuda
ARG DEVICE=cpu
# Such as atari,video
ARG EXTRAS=
WORKDIR /build
# The pattern lets the folder be absent.
COPY pyproject.toml requirements.lock tools/image/requirements.py wheel[s] ./
RUN python -m venv /opt/venv \
    && python requirements.py "$DEVICE" --extras "$EXTRAS" > requirements.txt \
    && if ls ./*.whl > /dev/null 2>&1; then export PIP_NO_INDEX=1 PIP_FIND_LINKS=.; fi \
    && /opt/venv/bin/pip install --no-cache-dir --constraint requirements.lock --requirement requirements.txt

FROM libraries AS package
COPY README.md ./
COPY sparring sparring
COPY services services
COPY deploy deploy
RUN /opt/venv/bin/pip install --no-index --no-deps --no-build-isolation --ignore-installed --root /package .

FROM $BASE
# Named volumes take their owner from these folders. Group 0 suits clusters that choose the user themselves.
RUN useradd --uid 10001 --gid 0 sparring \
    && install -d -o 10001 -g 0 -m 775 /home/sparring /runs /secrets/run /secrets/grafana
COPY --from=libraries /opt/venv /opt/venv
COPY --from=package /package /
COPY tools/image/sparring /usr/local/sparring/
ENV PATH=/usr/local/sparring:/opt/venv/bin:$PATH HOME=/home/sparring NUMBA_CACHE_DIR=/home/sparring/numba \
    PYTHONUNBUFFERED=1 PYTHONFAULTHANDLER=1 GRPC_VERBOSITY=ERROR
USER 10001
WORKDIR /home/sparring
# Compiles the built-in games and their bots, which would otherwise hold up every new AI server.
RUN umask 002 \
    && sparring eval greedy --against careful --game geese --episodes 1 \
    && sparring eval normal --against easy --game duel --episodes 1 \
    && sparring eval builder --against homebody --game lux --episodes 1 \
    && chmod -R g=u numba
ENTRYPOINT ["sparring"]
CMD ["--help"]
