"""The commands and their options. Each imports what it needs when it runs, so that the others start quickly."""

import click


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="halvard", message="halvard %(version)s")
def main() -> None:
    """Tune models on Kubernetes, or on this machine with the same manifest."""


@main.command()
@click.option("-n", "--namespace", "namespaces", multiple=True, help="Serve only this namespace. May be repeated.")
@click.option("--port", type=click.IntRange(0, 65535), default=8080, show_default=True, help="For metrics and probes.")
@click.option("--key-secret", default="halvard-key", show_default=True, help="The Secret with the workers' key.")
def operator(namespaces: tuple[str, ...], port: int, key_secret: str) -> None:
    """Run the studies of a cluster."""
    from halvard.kube.operator import run

    run(list(namespaces), port, key_secret)
