"""What the command line prints, and the exit codes. Data goes to stdout, messages to stderr."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Sequence

from gembawalk.domain.base.errors import GembaError, UsageError
from gembawalk.domain.base.text import clean, one_line

DONE, ERROR, USAGE, HELD, CONFIRM = range(5)
_INTERRUPTED = 130


def say(message: str) -> None:
    print(clean(message), file=sys.stderr)


def progress(message: str) -> None:
    """A printed line needs no taking down, so the empty one that ends the work is passed over."""
    if message:
        say(message)


def show(lines: Iterable[str]) -> None:
    sys.stdout.writelines(f"{clean(line)}\n" for line in lines)


def show_json(data: object) -> None:
    print(json.dumps(data, indent=2 if sys.stdout.isatty() else None))


def table(rows: Iterable[Sequence[object]]) -> list[str]:
    """Align the columns. Other people's text belongs in the last, where its width does no harm."""
    cells = [[one_line(str(cell)) for cell in row] for row in rows]
    widths = [min(72, max(map(len, column))) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def guarded(action: Callable[[], int]) -> int:
    """Run `action`, turning each failure that is not a bug into one line and an exit code."""
    try:
        code = action()
        sys.stdout.flush()
    except GembaError as error:
        say(f"gembawalk: {one_line(str(error))}")
        return USAGE if isinstance(error, UsageError) else ERROR
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return ERROR
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        say(f"gembawalk: {where}{error.strerror or error}")
        return ERROR
    except UnicodeEncodeError:
        say("gembawalk: an argument or a file name is not valid UTF-8")
        return USAGE
    except OverflowError:
        say("gembawalk: that number is too large")
        return USAGE
    except KeyboardInterrupt:
        return _INTERRUPTED
    return code
