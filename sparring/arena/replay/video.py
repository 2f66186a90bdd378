"""An episode as a video or a GIF. Each frame is compressed as it comes."""

import io
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from PIL import GifImagePlugin, Image

from sparring.arena.replay.episode import Episode
from sparring.arena.replay.pictures import as_image
from sparring.errors import InputError, RunError

GIF = ".gif"
CODECS = {
    ".mp4": "libx264 -preset veryfast -crf 18 -movflags +faststart",
    ".webm": "libvpx-vp9 -deadline realtime -cpu-used 6 -crf 24 -b:v 0",
}
# Players blur what they enlarge, so a small frame is enlarged here first.
_MIN_SIDE = 400
# Browsers slow a GIF right down if it asks for less.
_MIN_GIF_DELAY_MS = 20


def find_ffmpeg() -> str:
    try:
        return str(import_module("imageio_ffmpeg").get_ffmpeg_exe())
    except ImportError:
        raise InputError(
            "a video needs imageio-ffmpeg: pip install imageio-ffmpeg, or write a .gif or .html file"
        ) from None
    except RuntimeError as error:
        raise InputError(f"a video needs ffmpeg: {error}") from None


def encode_gif(episode: Episode) -> bytes:
    """Pillow's `save` would hold every frame until the last."""
    data, delay_ms = io.BytesIO(), max(round(1000 / episode.frames_per_s, -1), _MIN_GIF_DELAY_MS)
    for frame in _frames(episode):
        indexed = frame.quantize(method=Image.Quantize.FASTOCTREE)
        if not data.tell():
            data.writelines(GifImagePlugin.getheader(indexed.copy(), info={"loop": 0})[0])
        data.writelines(GifImagePlugin.getdata(indexed, duration=delay_ms, include_color_table=True))
    return data.getvalue() + b";"


def encode_video(episode: Episode, suffix: str) -> bytes:
    frames = _frames(episode)
    first = next(frames)
    options = (
        f"-v error -f rawvideo -pix_fmt rgb24 -s {first.width}x{first.height} -r {episode.frames_per_s} -i - "
        f"-vf pad=ceil(iw/2)*2:ceil(ih/2)*2 -pix_fmt yuv420p -c:v {CODECS[suffix]}"  # It needs even sides.
    )
    with tempfile.TemporaryDirectory() as folder:
        video, log = Path(folder, f"replay{suffix}"), Path(folder, "ffmpeg.log")
        command = [find_ffmpeg(), *options.split(), str(video)]
        with (
            log.open("wb") as errors,
            suppress(BrokenPipeError),  # Then it has failed, and its log says why.
            subprocess.Popen(command, stdin=subprocess.PIPE, stderr=errors) as ffmpeg,
        ):
            assert ffmpeg.stdin
            ffmpeg.stdin.write(first.tobytes())
            ffmpeg.stdin.writelines(frame.tobytes() for frame in frames)
        if ffmpeg.returncode:
            raise RunError(f"ffmpeg failed: {log.read_text(errors='replace').strip()}")
        return video.read_bytes()


def _frames(episode: Episode) -> Iterator[Image.Image]:
    """One for each position, the last included, all of one size."""
    frame = _frame(episode)
    zoom = max(1, _MIN_SIDE // max(frame.size))
    size = (frame.width * zoom, frame.height * zoom)
    while True:
        yield frame.resize(size, Image.Resampling.NEAREST)
        if episode.over:
            return
        episode.step()
        frame = _frame(episode)


def _frame(episode: Episode) -> Image.Image:
    if not (frame := as_image(episode.env.scene(0))):
        raise InputError(f"{episode.lineup.config.game} renders no frames for a video; write an .html file")
    return frame
