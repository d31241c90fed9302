# The image of `deskcheck web` and `deskcheck worker`; see compose.yaml. BASE must be Debian 12.
ARG BASE=debian:12-slim
FROM ${BASE}

COPY scripts/system-packages.txt /tmp/
RUN apt-get update -qq \
    && DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends \
        $(tr -d '\r' </tmp/system-packages.txt | grep -v '^#') \
    && rm -rf /var/lib/apt/lists/* /tmp/system-packages.txt

COPY requirements.txt /source/
RUN python3 -m venv /opt/venv \
    && /opt/venv/bin/pip install --quiet --no-cache-dir --no-deps --use-pep517 -r /source/requirements.txt
COPY . /source
RUN /opt/venv/bin/pip install --quiet --no-cache-dir --no-deps /source && rm -rf /source /root/.npm
# The running user cannot install any, and a container would lose them.
ARG PACKAGES=
RUN [ -z "$PACKAGES" ] || /opt/venv/bin/pip install --quiet --no-cache-dir $PACKAGES

RUN useradd --uid 10001 --create-home deskcheck && install -d -o deskcheck /data /kits
ENV PATH=/opt/venv/bin:$PATH DESKCHECK_HOME=/data DESKCHECK_KITS=/kits DESKCHECK_LOG=stderr \
    HF_HOME=/kits/huggingface
USER deskcheck
WORKDIR /home/deskcheck
ENTRYPOINT ["deskcheck"]
CMD ["--help"]
