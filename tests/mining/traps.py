"""For --code: a component that misbehaves on cue. Its folder has a file for each time it loads."""

import os
import signal
from pathlib import Path
from tempfile import mkstemp

from spacy.language import Language


@Language.factory("trap")
def make_trap(nlp, name, folder: str):
    os.close(mkstemp(prefix="loaded-", dir=folder)[0])

    def trap(doc):
        if doc.text == "Raise.":
            raise RuntimeError("sprung")
        if doc.text == "Die." and (armed := Path(folder, "armed")).exists():
            armed.unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        return doc

    return trap
