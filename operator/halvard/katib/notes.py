"""What the importer has to say: a note where behaviour will differ, a refusal where it would have to guess."""

from halvard.api.rules import Problem
from halvard.api.validation import InvalidStudyError


class Notes(list[Problem]):
    def add(self, field: str, message: str) -> None:
        if (note := Problem(field, message)) not in self:
            self.append(note)


def refusal(field: str, message: str) -> InvalidStudyError:
    return InvalidStudyError(str(Problem(field, message)))
