# The financial analyst. From the repository's root: docker build --file services/financial_analyst/Dockerfile .
FROM python:3.11-slim
ARG PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /tmp advisor \
    && install --directory --owner advisor --group advisor /data \
    && python -m venv /opt/advisor
ENV PATH=/opt/advisor/bin:$PATH ADVISOR_HOME=/data
WORKDIR /src
# The dependencies come first, so that a change to our code does not install them again. The four images are alike
# down to the core's, so those are built and stored once.
COPY pyproject.toml constraints.txt deploy/list-dependencies ./
RUN python list-dependencies advisor_core > requirements.txt \
    && pip install --constraint constraints.txt --requirement requirements.txt
RUN python list-dependencies financial_analyst > requirements.txt \
    && pip install --constraint constraints.txt --requirement requirements.txt
COPY . .
RUN pip install --no-deps .
WORKDIR /
USER 10001:10001
EXPOSE 8002
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["python", "-m", "advisor_core.serving.probe", "8002"]
CMD ["financial-analyst", "--host", "0.0.0.0", "--port", "8002"]
