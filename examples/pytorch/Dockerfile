# Nothing of Halvard is installed: the operator brings its worker along.
ARG BASE=python:3.13-slim
FROM ${BASE}
ENV PATH=/opt/venv/bin:$PATH
RUN python3 -m venv /opt/venv && pip install --no-cache-dir scikit-learn torch==2.13.0
WORKDIR /app
COPY train.py .
# PyTorch names its cache after the user, and /etc/passwd has no name for this id.
ENV USER=trainer
USER 65532:65532
