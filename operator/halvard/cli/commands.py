"""The commands and their options. Each imports what it needs when it runs, so that the others start quickly."""

import io
import sys
from pathlib import Path

import click

from halvard.cli import dashboard_commands, draft_commands, explain_commands, steer_commands, task_commands
from halvard.cli.errors import Commands
from halvard.cli.imports import imports
from halvard.cli.options import output_option, study_argument


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="halvard", message="halvard %(version)s")
def main() -> None:
    """Tune models on Kubernetes, or on this machine with the same manifest.

    Wherever a command takes STUDY, give the folder of a local run or the name of a study on a cluster.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):  # a metric's name may have letters that the locale lacks
        sys.stdout.reconfigure(errors="backslashreplace")


for each in (imports, task_commands.fit, task_commands.predict, task_commands.leaderboard, task_commands.export):
    main.add_command(each)


for group in (dashboard_commands, draft_commands, explain_commands, steer_commands):
    for each in group.COMMANDS:
        main.add_command(each)


@main.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--dir", "directory", type=click.Path(path_type=Path), help="Where to keep it.  [default: .halvard/NAME]")
def run(file: Path, directory: Path | None) -> None:
    """Run a study on this machine, or carry on with it.

    FILE is a Study's manifest; `halvard draft` writes a first one. Ctrl-C stops it, and the same command carries on.
    """
    from halvard.cli.run import run

    sys.exit(run(file, directory))


@main.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--cluster", is_flag=True, help="Also require what only a cluster needs, such as an image.")
@click.option(
    "--log",
    type=click.Path(path_type=Path),
    help="Show what a trial would get from this saved output, metrics file, TensorBoard folder or Prometheus page.",
)
def validate(files: tuple[Path, ...], cluster: bool, log: Path | None) -> None:
    """Check manifests without running them."""
    from halvard.cli import manifests

    if log and len(files) > 1:
        raise click.UsageError("--log goes with one manifest.")
    manifests.validate(files, cluster)
    if log:
        from halvard.cli.rehearsal import rehearse

        rehearse(manifests.read(files[0]).spec, log)


@main.command()
@study_argument
@output_option
def trials(study: str, namespace: str | None, context: str | None, output: str) -> None:
    """List a study's trials."""
    from halvard.cli import queries

    with queries.opened(study, namespace, context) as source:
        queries.trials(source, output)


@main.command()
@study_argument
@output_option
def best(study: str, namespace: str | None, context: str | None, output: str) -> None:
    """Show the best trial that was trained to the end."""
    from halvard.cli import queries

    with queries.opened(study, namespace, context) as source:
        queries.best(source, output)


@main.command()
@study_argument
@output_option
def status(study: str, namespace: str | None, context: str | None, output: str) -> None:
    """Show how a study is going."""
    from halvard.cli import queries

    with queries.opened(study, namespace, context) as source:
        queries.status(source, output)


@main.command()
@study_argument
@click.argument("trial", type=click.IntRange(min=0), required=False)
@click.option("-f", "--follow", is_flag=True, help="Keep printing until the trial stops.")
def logs(study: str, namespace: str | None, context: str | None, trial: int | None, follow: bool) -> None:
    """Print a trial's output.

    TRIAL is its number. The default is the newest trial that is running, or else the newest.
    """
    from halvard.cli import queries

    with queries.opened(study, namespace, context) as source:
        queries.logs(source, trial, follow)


@main.command()
@click.option("-n", "--namespace", "namespaces", multiple=True, help="Serve only this namespace. May be repeated.")
@click.option("--port", type=click.IntRange(0, 65535), default=8080, show_default=True, help="For metrics and probes.")
@click.option("--key-secret", default="halvard-key", show_default=True, help="The Secret with the workers' key.")
@click.option("--lease", metavar="NAME", help="Elect one leader among the replicas that name this Lease.")
@click.option("--identity", help="This replica's name in the Lease; no other may share it.  [default: a new one]")
@click.option(
    "--workloads",
    metavar="KIND.GROUP,...",
    help="The kinds that trial.resource may have, such as Job.batch.  [default: the well-known ones]",
)
@click.option("--reader-image", help="One with Python, to read a workload's metric files.  [default: the trial's]")
@click.option("--task-image", help="The one with the built-in trainers, for spec.task.")
def operator(
    namespaces: tuple[str, ...],
    port: int,
    key_secret: str,
    lease: str | None,
    identity: str | None,
    workloads: str | None,
    reader_image: str | None,
    task_image: str | None,
) -> None:
    """Run the studies of a cluster."""
    from halvard.kube.policy import Policy
    from halvard.kube.replica import run

    run(list(namespaces), port, key_secret, lease, identity, Policy.of(workloads, reader_image, task_image))
