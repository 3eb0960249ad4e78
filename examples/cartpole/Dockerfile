# Nothing of Halvard is installed: the operator brings its worker along.
ARG BASE=python:3.13-slim
FROM ${BASE}
ENV PATH=/opt/venv/bin:$PATH
RUN python3 -m venv /opt/venv && pip install --no-cache-dir numpy
WORKDIR /app
COPY cartpole.py train.py ./
USER 65532:65532
