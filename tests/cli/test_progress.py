from halvard.api.base import Metadata
from halvard.api.study import Study
from halvard.api.trial import Trial, TrialSpec, TrialStatus
from halvard.cli.progress import Board
from halvard.cli.terminal import Terminal
from tests.cli.project import manifest


def succeeded(number: int, loss: float) -> Trial:
    status = TrialStatus(phase="Succeeded", score=loss, metrics={"loss": loss})
    return Trial(metadata=Metadata(name="t"), spec=TrialSpec(number=number, params={"x": 0.5}), status=status)


def test_the_board_keeps_its_leaders_from_frame_to_frame() -> None:
    terminal = Terminal()
    board = Board(terminal, Study.model_validate(manifest()), [succeeded(0, 0.25)])
    for number in range(1, 30):
        board.trial_changed(succeeded(number, 0.125 if number == 12 else number))
        with terminal.capture() as frame:
            terminal.print(board)
    rows = [line.replace("*", "").split()[0] for line in frame.get().splitlines() if "Succeeded" in line]
    assert rows[:7] == ["12", "0", "1", "2", "3", "29", "28"]
