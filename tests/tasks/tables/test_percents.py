"""A percentage keeps its unit from training to prediction."""

import pytest

from halvard_tasks.contract import TaskError
from halvard_tasks.tables import Schema, read_table

SIGNED, FRACTIONS, BARE = "60%\n35.5%", "0.6\n0.355", "60\n35.5"


def conformed(folder, trained, later):
    (folder / "trained.csv").write_text(f"share\n{trained}\n")
    (folder / "later.csv").write_text(f"share\n{later}\n")
    schema = Schema.infer(read_table(folder / "trained.csv"))
    return schema.conform(read_table(folder / "later.csv", schema=schema))["share"].tolist()


@pytest.mark.parametrize(("trained", "later"), [(SIGNED, SIGNED), (SIGNED, FRACTIONS), (FRACTIONS, SIGNED)])
def test_a_fraction_and_its_percentage_agree(tmp_path, trained, later):
    assert conformed(tmp_path, trained, later) == pytest.approx([0.6, 0.355])


@pytest.mark.parametrize(("trained", "later", "remedy"), [(SIGNED, BARE, "Add them"), (BARE, SIGNED, "Remove them")])
def test_a_sign_in_only_one_file_is_refused(tmp_path, trained, later, remedy):
    with pytest.raises(TaskError, match=f"'share' has .*percent signs.*{remedy}"):
        conformed(tmp_path, trained, later)
