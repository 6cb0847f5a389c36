"""`app`: serve the local page until the user stops it."""

from __future__ import annotations

import threading
import time
from collections.abc import Sequence
from contextlib import suppress

from ...core.errors import OptionError
from ...i18n.messages import Message
from ...spec.options import Options
from .. import terminal
from ..command import STANDARD_INPUT, Command, Done


def run(files: Sequence[str], options: Options) -> Done:
    import webbrowser

    from ...app.server import serving
    from ...io.source import input_files

    data = next(iter(files), None)
    if data == STANDARD_INPUT:
        raise OptionError(COMMAND.needs_files)
    if data:
        input_files(data)  # refuses a name that is no file's
    with serving(data, options.lang) as address, suppress(KeyboardInterrupt):
        terminal.show(Message("app.serving", address=address).text(options.lang), options.lang)
        # Some browsers return only when they are closed.
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        while True:
            time.sleep(1)
    return Done([Message("app.stopped")])


COMMAND = Command(
    run,
    about="Open a page on this machine that leads from a file to the finished report.",
    files=("[DATA]",),
    options=("lang",),
    needs_files=Message("app.needs_file"),
    examples=("births.xlsx",),
    help={"lang": "of the terminal's lines and DATA's report; the page follows the browser"},
)
