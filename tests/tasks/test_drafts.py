"""A model is saved wholly or not at all."""

import pytest

from halvard_tasks import model_file


def test_a_failed_save_keeps_the_earlier_model_and_leaves_no_draft(tmp_path):
    path = tmp_path / "model.halvard"
    path.write_text("earlier")
    with pytest.raises(OSError, match="full"), model_file.writing(path, {}, []):
        raise OSError("The disk is full.")
    assert [*tmp_path.iterdir()] == [path]
    assert path.read_text() == "earlier"
