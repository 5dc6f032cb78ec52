"""A finished calibration: the rig, how good it is, and a plan of it."""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from pose_capture.calibration.adjustment.quality import Quality
from pose_core.arrays import Bytes, Floats
from pose_core.rig import Rig

INK, FAINT, BLUE, PALE_BLUE = (40, 44, 52), (226, 229, 234), (32, 104, 200), (208, 224, 246)


@dataclass(frozen=True, eq=False)
class Calibration:
    rig: Rig
    quality: Mapping[str, Quality]
    """Empty for a rig that was found from people. Then the notes say how sure it is."""
    notes: tuple[str, ...] = ()
    """What was guessed or noticed on the way."""

    def report(self) -> str:
        """A table with a row for each camera, and then the notes."""
        if not self.quality:
            return "\n".join(self.notes)
        rows = [("camera", "from", "residual", "uncertainty", "height", "focal length", "k1")]
        for camera in self.rig.cameras:
            quality = self.quality[camera.name]
            seen = [f"{len(quality.tags)} tags"] * bool(quality.tags)
            seen += [f"{quality.board_views} boards"] * bool(quality.board_views)
            focal = f"+-{quality.focal:.1%}" if quality.focal else "given"
            place = f"{quality.position * 1000:.1f} mm, {np.degrees(quality.angle):.2f} deg"
            rows.append(
                (
                    camera.name,
                    ", ".join(seen),
                    f"{quality.residual:.2f} px",
                    place if quality.position else "-",
                    f"{camera.position[2]:.2f} m" if self.rig.has_floor else "-",
                    f"{camera.matrix[0, 0]:.0f} px {focal}",
                    f"{camera.distortions[0]:+.2f}",
                )
            )
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join([*lines, *self.notes])

    def picture(self, side: int = 640) -> Bytes:
        """RGB (side, side, 3): the rig from above, on a grid of metres, with X downwards."""
        places = [camera.position for camera in self.rig.cameras]
        points = np.vstack([np.zeros(3), *places, *self.rig.tags.values()])[:, [1, 0]]
        centre, span = (points.min(axis=0) + points.max(axis=0)) / 2, max(np.ptp(points, axis=0).max(), 0.5)
        scale = 0.68 * side / span
        canvas = np.full((side, side, 3), 255, np.uint8)

        def at(world: Floats) -> Floats:
            return np.rint((np.asarray(world)[..., [1, 0]] - centre) * scale + side / 2).astype(np.int32)

        def label(text: str, pixel: Floats, colour: tuple[int, int, int] = INK) -> None:
            width = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.45, 1)[0][0]
            corner = int(np.clip(pixel[0] - width // 2, 4, max(4, side - width - 4))), int(pixel[1])
            cv2.putText(canvas, text, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.45, colour, 1, cv2.LINE_AA)

        for metre in range(-int(2 * span) - 1, int(2 * span) + 2):
            line = np.array([[metre, -2 * span], [metre, 2 * span]])
            cv2.polylines(canvas, [at(line), at(line[:, ::-1])], False, FAINT)
        for camera in self.rig.cameras:
            for tag in self.quality[camera.name].tags if self.quality else ():
                sight = at(np.array([camera.position, self.rig.tags[tag].mean(axis=0)]))
                cv2.polylines(canvas, [sight], False, PALE_BLUE, 1, cv2.LINE_AA)
        for tag, corners in self.rig.tags.items():
            cv2.fillPoly(canvas, [at(corners)], INK, cv2.LINE_AA)
            label(f"tag {tag}", at(corners.mean(axis=0)) - np.array([0, 8 + np.ptp(at(corners)[:, 1]) // 2]))
        for axis, name, colour in (((1, 0), "X", (200, 50, 50)), ((0, 1), "Y", (40, 150, 70))):
            start, end = at(np.outer((0, 36 / scale), axis))
            cv2.arrowedLine(canvas, start.tolist(), end.tolist(), colour, 1, cv2.LINE_AA, tipLength=0.2)
            label(name, end + np.array([10, 12]), colour)
        for camera in self.rig.cameras:
            x, y = np.divide(camera.size, 2) / camera.matrix.diagonal()[:2]
            rays = np.array([[0, 0, 0], [-x, -y, 1], [x, -y, 1], [x, y, 1], [-x, y, 1]]) @ camera.rotation.T
            outline = cv2.convexHull(at(camera.position + rays * 28 / scale))
            cv2.fillPoly(canvas, [outline], BLUE, cv2.LINE_AA)
            height = f", {camera.position[2]:.2f} m high" if self.rig.has_floor else ""
            away = 30 if camera.rotation[0, 2] < 0 else -22
            label(camera.name + height, at(camera.position) + np.array([0, away]), BLUE)
        label("From above; each square is 1 m", np.array([0, side - 10]))
        return canvas
