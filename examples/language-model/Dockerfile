ARG BASE=python:3.13-slim
FROM ${BASE}
ENV PATH=/opt/venv/bin:$PATH HF_HOME=/opt/models
RUN python3 -m venv /opt/venv && pip install --no-cache-dir transformers torch==2.13.0
RUN hf download distilbert/distilgpt2 --include "*.json" --include "*.txt" --include model.safetensors
WORKDIR /app
COPY *.py .
# PyTorch names its cache after the user, and /etc/passwd has no name for this id.
ENV USER=trainer HF_HUB_OFFLINE=1
USER 65532:65532
