"""Local optical character recognition, which needs the extra `ocr`."""

from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_SIDE = 2400  # pixels: about A4 at 200 dpi


@cache
def is_available() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    # One thread, since each core has a worker. The models come in the package; nothing is downloaded.
    return RapidOCR(
        params={"Global.log_level": "critical", "EngineConfig.onnxruntime.intra_op_num_threads": 1}
    )


def read_picture(picture: "Image") -> str:
    """Return the text that a picture shows. A large picture is shrunk in place."""
    return "\n".join(text for text, _ in read_lines(picture))


def read_lines(picture: "Image") -> list[tuple[str, tuple[float, float, float, float]]]:
    """Return the lines that a picture shows, each with its left, top, right and bottom in pixels.

    A large picture is shrunk in place.
    """
    picture.thumbnail((MAX_SIDE, MAX_SIDE))
    found = _engine()(picture.convert("RGB"))
    return [
        (text.strip(), (*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist()))
        for text, corners in (zip(found.txts, found.boxes, strict=True) if found.txts else ())
        if text.strip()
    ]
