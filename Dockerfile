# docker build --tag farshore:0.1.0 .
# docker build --tag farshore-agent:0.1.0 --target agent .
ARG BASE=debian:12-slim

FROM ${BASE} AS python
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates python3 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 65532 --gid nogroup --home-dir /tmp farshore
ENV PATH=/opt/farshore/bin:/usr/local/bin:/usr/bin:/bin

FROM python AS source
RUN apt-get update && apt-get install --yes --no-install-recommends python3-venv
RUN python3 -m venv /opt/farshore
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY src src

FROM source AS agent-packages
RUN pip install --no-cache-dir --constraint constraints.txt '.[agent,apps,learning]'

FROM python AS agent
COPY --from=agent-packages /opt/farshore /opt/farshore
USER 65532
ENTRYPOINT ["farshore", "agent"]

FROM source AS operator-packages
RUN pip install --no-cache-dir --constraint constraints.txt '.[operator]'

# The platform domain would otherwise fetch kustomize when it first needs it.
FROM operator-packages AS kustomize
RUN pip install --no-cache-dir --constraint constraints.txt py-rattler \
    && python -c "import asyncio, shutil; \
from farshore.host.tools import provide; \
from farshore.domains.platform.rendering.stage import KUSTOMIZE; \
shutil.copy(asyncio.run(provide([KUSTOMIZE]))[KUSTOMIZE], '/kustomize')"

FROM python AS operator
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/*
COPY --from=kustomize /kustomize /usr/local/bin/kustomize
COPY --from=operator-packages /opt/farshore /opt/farshore
USER 65532
ENTRYPOINT ["farshore", "operator"]
