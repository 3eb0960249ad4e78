# Any image with Python 3.11 or later and its venv module will do.
ARG BASE=python:3.13-slim
FROM ${BASE} AS dependencies

ENV PATH=/opt/halvard/bin:$PATH PYTHONUNBUFFERED=1

# The dependencies have a layer of their own, which a change to the source leaves cached.
COPY pyproject.toml /usr/src/halvard/
RUN python3 -m venv /opt/halvard \
    && python3 -c "import tomllib; print(*tomllib.load(open('/usr/src/halvard/pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" \
    | pip install --no-cache-dir --requirement /dev/stdin

# Nothing can write bytecode at run time. pip compiles what it installs, but slim images strip the standard library's.
RUN python3 -m compileall -q -x '/(test|tests|lib2to3|site-packages)/' \
    "$(python3 -c "import sysconfig; print(sysconfig.get_path('stdlib'))")"

# Libraries ask for the user's name, and /etc/passwd has none for our id or for one that the platform assigns.
ENV USER=halvard

# The built-in trainers, for spec.task. EXTRAS="tabular torch" adds the neural networks.
FROM dependencies AS tasks
ARG EXTRAS=tabular
RUN (python3 -c "import ctypes; ctypes.CDLL('libgomp.so.1')" 2>/dev/null \
    || (apt-get update && apt-get install --yes --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists)) \
    && python3 -c "import sys, tomllib; extras = tomllib.load(open('/usr/src/halvard/pyproject.toml', 'rb'))['project']['optional-dependencies']; print(*(need for name in sys.argv[1:] for need in extras[name]), sep='\n')" $EXTRAS \
    | pip install --no-cache-dir --requirement /dev/stdin
COPY . /usr/src/halvard
RUN pip install --no-cache-dir --no-deps /usr/src/halvard

# The trainers with PyTorch, for task.architecture and task.image. On Linux, its usual wheel brings CUDA's libraries
# and also runs on a CPU; the node provides only the driver. TORCH="torch==2.7.1" picks a release for an older driver.
FROM tasks AS cuda
ARG TORCH=torch
RUN pip install --no-cache-dir "$TORCH" "/usr/src/halvard[torch]"
# Where GKE mounts the driver. NVIDIA's container runtime puts it on the usual path.
ENV LD_LIBRARY_PATH=/usr/local/nvidia/lib64 NVIDIA_DRIVER_CAPABILITIES=compute,utility

FROM dependencies AS operator
COPY . /usr/src/halvard
RUN pip install --no-cache-dir --no-deps /usr/src/halvard
USER 65532:65532
ENTRYPOINT ["halvard"]
CMD ["operator"]
