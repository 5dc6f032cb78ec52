"""The companion's looks: POSE's own avatar, dyed so that nobody takes it for a player."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from avatar_retarget.avatar import Avatar, load_avatar
from avatar_retarget.loading.mesh import Mesh

# Linear RGB. The textures keep their weave and shading.
_DARKER, _ORANGE = (0.36, 0.3, 0.27), (0.95, 0.24, 0.02)
_CHARCOAL, _YELLOW = (0.04, 0.04, 0.05), (0.9, 0.7, 0.1)


@cache
def companion_avatar() -> Avatar:
    avatar = load_avatar()
    skin, eyes, hair, shirt, trousers, shoes = avatar.meshes
    skin, hair = (replace(mesh, colours=mesh.colours * _DARKER) for mesh in (skin, hair))
    clothes = dyed(shirt, _ORANGE), dyed(trousers, _CHARCOAL), dyed(shoes, _YELLOW)
    return replace(avatar, meshes=(skin, eyes, hair, *clothes))


def dyed(mesh: Mesh, dye: tuple[float, float, float]) -> Mesh:
    """Whatever has a colour takes the dye, and white trim stays white."""
    texture = mesh.material.texture
    assert texture
    pixels = cv2.imdecode(np.frombuffer(texture.data, np.uint8), cv2.IMREAD_COLOR)
    assert pixels is not None
    _, saturation, value = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_BGR2HSV))
    trim = (saturation < 60) & (value > 170)
    shades = np.arange(256)[:, None] / np.median(value[~trim][::16]) * np.power(dye[::-1], 1 / 2.2)
    pixels = np.where(trim[..., None], pixels, (255 * shades.clip(0, 1)).astype(np.uint8)[value])
    data = cv2.imencode(".jpg", pixels)[1].tobytes()
    return replace(mesh, material=replace(mesh.material, texture=replace(texture, data=data)))
