# Any image with Python 3.11 or later and its venv module will do.
ARG BASE=python:3.13-slim
FROM ${BASE}

ENV PATH=/opt/halvard/bin:$PATH PYTHONUNBUFFERED=1

# The dependencies have a layer of their own, which a change to the source leaves cached.
COPY pyproject.toml /usr/src/halvard/
RUN python3 -m venv /opt/halvard \
    && python3 -c "import tomllib; print(*tomllib.load(open('/usr/src/halvard/pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" \
    | pip install --no-cache-dir --requirement /dev/stdin

# Nothing can write bytecode at run time. pip compiles what it installs, but slim images strip the standard library's.
RUN python3 -m compileall -q -x '/(test|tests|lib2to3|site-packages)/' \
    "$(python3 -c "import sysconfig; print(sysconfig.get_path('stdlib'))")"

COPY . /usr/src/halvard
RUN pip install --no-cache-dir --no-deps /usr/src/halvard

# Libraries ask for the user's name, and /etc/passwd has none for this id or for one that the platform assigns.
ENV USER=halvard
USER 65532:65532
ENTRYPOINT ["halvard"]
CMD ["operator"]
