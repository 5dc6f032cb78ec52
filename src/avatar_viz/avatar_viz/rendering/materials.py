"""Gives a mesh its material in Panda3D: the shader, its textures, and the order of drawing."""

from functools import lru_cache

import cv2
import numpy as np
from panda3d import core as p3d

from avatar_retarget.loading.material import CLAMP, MIRROR, Material, Texture, Toon
from avatar_viz.rendering import graphics
from pose_core.arrays import Floats
from pose_core.errors import PoseError

_WRAPS = {CLAMP: p3d.SamplerState.WM_clamp, MIRROR: p3d.SamplerState.WM_mirror}
_AFTER_DEPTH_WRITERS = 100_000


def set_material_inputs(node: p3d.NodePath, material: Material) -> Floats:
    """Sets the uniforms of material.glsl. Returns the shader's own factors, which can be changed in place."""
    shared = p3d.PTA_LVecBase4f.empty_array(len(material.factors))
    node.set_shader_inputs(factors=shared, material=(material.roughness, material.cutoff))
    values = np.asarray(memoryview(shared))
    values[:] = material.factors
    return values


def with_material(geometry: p3d.NodePath, material: Material, scale: float, **defines: int) -> p3d.NodePath:
    """A node that draws the geometry. `scale` is the metres in a unit of the avatar's file."""
    part = p3d.NodePath("part")
    geometry.reparent_to(part)
    set_material_inputs(part, material)
    if material.two_sided:
        part.set_two_sided(True)
    if material.texture:
        part.set_texture(_make_texture(material.texture))
    defines["HOLES"] = int(material.cutoff > 0)
    if material.toon:
        _shade_as_toon(part, geometry, material.toon, scale, defines)
    else:
        geometry.set_shader(graphics.shader("figure", **defines))
    return part


def _shade_as_toon(
    part: p3d.NodePath, geometry: p3d.NodePath, toon: Toon, scale: float, defines: dict[str, int]
) -> None:
    for name, texture in toon.textures.items():
        part.set_shader_input(f"{name}_texture", _make_texture(texture))
        defines[f"{name.upper()}_TEXTURE"] = 1
    width, share, lit = toon.outline
    part.set_shader_inputs(
        shading=p3d.LVector3f(*toon.shading),
        rim=p3d.LVector2f(*toon.rim),
        outline=p3d.LVector3f(scale * width, share, lit),
    )
    if toon.queue is not None:
        defines["SEE_THROUGH"] = 1
        part.set_transparency(p3d.TransparencyAttrib.M_premultiplied_alpha)
        part.set_depth_write(toon.writes_depth)
        part.set_bin("fixed", toon.queue + (0 if toon.writes_depth else _AFTER_DEPTH_WRITERS))
    geometry.set_shader(graphics.shader("toon", **defines))
    if width > 0 or share > 0:
        outline = geometry.copy_to(part)
        outline.set_shader(graphics.shader("toon", OUTLINE=1, **defines))
        outline.set_attrib(p3d.CullFaceAttrib.make(p3d.CullFaceAttrib.M_cull_counter_clockwise))


@lru_cache(maxsize=64)
def _make_texture(source: Texture) -> p3d.Texture:
    pixels = cv2.imdecode(np.frombuffer(source.data, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise PoseError("A texture of the avatar is damaged. Export it again, with PNG or JPEG textures.")
    pixels = cv2.convertScaleAbs(pixels, alpha=1 / 257) if pixels.dtype == np.uint16 else pixels
    texture = graphics.texture(
        cv2.cvtColor(pixels, cv2.COLOR_BGR2RGBA if pixels.ndim == 3 else cv2.COLOR_GRAY2RGBA)
    )
    texture.minfilter = p3d.SamplerState.FT_linear_mipmap_nearest
    texture.wrap_u, texture.wrap_v = (_WRAPS.get(mode, p3d.SamplerState.WM_repeat) for mode in source.wrap)
    if source.blocky:
        texture.magfilter = p3d.SamplerState.FT_nearest
    return texture
