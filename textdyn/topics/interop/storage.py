"""The file format of a topic model: numpy's .npz, without pickles.

docs/using-models.md describes it. A change to it needs a new `VERSION`, and `read_state` must
still read the earlier ones.
"""

import io
import json
from typing import Any

import numpy as np

from textdyn.base.checks import check_integer, check_non_negative
from textdyn.base.files import PathLike
from textdyn.base.output import write_file
from textdyn.corpus.decoding import wrap_read_errors
from textdyn.errors import InputError
from textdyn.topics.state import FIELD_NAMES, TopicState

VERSION = 1
# The member that holds the fields other than arrays, as JSON. Its name is the file's signature.
_HEADER = "textdyn_topic_model"
_PREPARATION_KEYS = {"languages", "form", "stop_words", "capitalised"}


def encode_model(state: TopicState) -> bytes:
    """The content of a model's file. Equal models give equal bytes."""
    values = {name: getattr(state, name) for name in FIELD_NAMES}
    arrays: Any = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
    header = json.dumps({name: values[name] for name in values if name not in arrays}, indent=1)
    arrays[_HEADER] = np.frombuffer(header.encode(), np.uint8)
    stream = io.BytesIO()
    np.savez_compressed(stream, version=VERSION, allow_pickle=False, **arrays)
    return stream.getvalue()


def write_state(path: PathLike, state: TopicState) -> None:
    write_file(path, encode_model(state), rb"(?s)\APK.*" + _HEADER.encode())


def read_state(path: PathLike) -> TopicState:
    with wrap_read_errors(path) as file, file.open("rb") as stream:
        try:
            with np.load(stream, allow_pickle=False) as archive:
                if (version := check_integer(archive["version"].item(), "version")) <= VERSION:
                    return _build_state(dict(archive) | json.loads(archive[_HEADER].tobytes()))
        # zipfile, zlib, numpy and json raise a dozen exception types between them.
        except Exception as error:
            cause = (
                "too large for memory" if isinstance(error, MemoryError) else "not a saved model"
            )
            raise InputError(f"it is damaged or {cause}; give a model.npz from textdyn") from error
        raise InputError(f"its format is version {version}, newer than {VERSION}; upgrade textdyn")


def _build_state(values: dict[str, Any]) -> TopicState:
    """`TopicState` validates the indices and shapes; the remaining values are validated here."""
    for name in ("alpha", "beta", "expected_topic_words", "expected_document_topics"):
        if values[name] is not None:
            check_non_negative(values[name], name)
    if values["preparation"] is not None and (
        missing := _PREPARATION_KEYS - {*values["preparation"]}
    ):
        raise InputError(f"preparation lacks the keys {missing}")
    return TopicState(**{name: values[name] for name in FIELD_NAMES})
