# From the repository's root: docker build -f deploy/Dockerfile -t pitledger .
FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY ledger ledger
COPY projections projections
COPY cli cli
RUN python -m venv /opt/pitledger \
    && /opt/pitledger/bin/pip install --no-cache-dir -c constraints.txt .

FROM python:3.11-slim
COPY --from=build /opt/pitledger /opt/pitledger
RUN useradd --uid 10001 pitledger && install -d -o pitledger -m 700 /var/lib/pitledger
ENV PATH=/opt/pitledger/bin:$PATH
USER 10001
WORKDIR /var/lib/pitledger
VOLUME /var/lib/pitledger
EXPOSE 8080
ENTRYPOINT ["pitledger"]
# It starts only once --tls-cert or --trusted-proxy is added, as in compose.yaml.
CMD ["serve", "--host", "0.0.0.0"]
