"""What a replay shows of a position: an image, a scene for the game's script, or text."""

import base64
import io
from typing import Any

import numpy as np
from PIL import Image

from sparring.arena.page import to_script
from sparring.arena.replay.episode import Episode
from sparring.data.layout import Array
from sparring.errors import InputError

MAX_SIDE = 800
MAX_TEXT = 20_000
# An image with more colours is shaded, and would be ten times as large as a PNG.
_FLAT_COLOURS = 2048


def take_picture(episode: Episode) -> str:
    """As a JavaScript literal: an object with one of `image`, `scene` and `text`."""
    scene = episode.env.scene(0)
    if scene is None:
        return to_script(_show_observations(episode))
    if image := as_image(scene):
        return to_script({"image": _data_address(image)})
    try:
        if episode.lineup.game.drawing:
            return to_script({"scene": scene})
        return to_script({"text": (scene if isinstance(scene, str) else to_script(scene))[:MAX_TEXT]})
    except (TypeError, ValueError) as error:
        raise InputError(f"{episode.lineup.config.game}'s scene cannot be shown: {error}") from None


def as_image(scene: Any) -> Image.Image | None:
    """An RGB image of at most MAX_SIDE, if the scene is an array of pixels: grey, RGB or RGBA."""
    if not (isinstance(scene, np.ndarray) and scene.size and scene.dtype.kind in "uif"):
        return None
    if scene.ndim not in (2, 3) or (pixels := np.atleast_3d(scene)).shape[2] not in (1, 3, 4):
        return None
    if pixels.dtype != np.uint8:
        pixels = np.nan_to_num(pixels)
        white = 1 if pixels.dtype.kind == "f" and pixels.max() <= 1 else 255
        pixels = (pixels.clip(0, white) * (255 / white)).round().astype(np.uint8)
    image = Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels[..., :3]).convert("RGB")
    image.thumbnail((MAX_SIDE, MAX_SIDE), Image.Resampling.BOX)
    return image


def _data_address(image: Image.Image) -> str:
    kind, data = "png" if image.getcolors(_FLAT_COLOURS) else "jpeg", io.BytesIO()
    image.save(data, kind, quality=88)
    return f"data:image/{kind};base64,{base64.b64encode(data.getvalue()).decode()}"


def _show_observations(episode: Episode) -> dict[str, str]:
    """What the acting seats see; at the end, what the env has kept of their last sights."""
    env, spec = episode.env, episode.env.spec
    arrays = env.final_observations if episode.over else env.observations
    parts = []
    for seat, name in enumerate(spec.seat_names):
        seen = [
            (leaf, arrays[leaf.name][0, seat])
            for leaf in spec.observations
            if leaf.role == spec.seat_roles[seat]
        ]
        # An env need keep them only for truncated seats, and leaves the others as zeros.
        kept = env.truncated[0, seat] or any(array.any() for _, array in seen)
        for leaf, array in seen if (kept if episode.over else env.acting[0, seat]) else ():
            if leaf.height_axis is not None and (image := _observed_image(array, leaf.height_axis)):
                return {"image": _data_address(image)}
            numbers = np.array2string(
                array, max_line_width=72, precision=3, suppress_small=True, threshold=256
            )
            parts.append(f"{name}: {leaf.name}\n{numbers}" if spec.seats > 1 else f"{leaf.name}\n{numbers}")
    return {"text": "\n\n".join(parts)[:MAX_TEXT] or "The game shows nothing here."}


def _observed_image(array: Array, height_axis: int) -> Image.Image | None:
    """Other than three channels are taken for stacked frames, of which the last is the newest."""
    pixels = np.moveaxis(array, (height_axis, height_axis + 1), (0, 1))
    pixels = pixels.reshape(*pixels.shape[:2], -1)
    return as_image(pixels if pixels.shape[2] == 3 else pixels[..., -1])
