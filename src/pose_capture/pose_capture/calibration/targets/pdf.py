"""Just enough PDF for pages of black rectangles and text, which print sharp at any size."""

from collections.abc import Sequence

POINTS_A_METRE = 72 / 0.0254


class Page:
    """Lengths are metres from the page's bottom left corner."""

    def __init__(self) -> None:
        self.operators: list[str] = []

    def rectangles(self, boxes: Sequence[tuple[float, float, float, float]]) -> None:
        """Each is left, bottom, width and height. They are filled as one shape, so that no seams show."""
        self.operators += [
            " ".join(f"{length * POINTS_A_METRE:.4f}" for length in box) + " re" for box in boxes
        ]
        self.operators.append("f")

    def text(self, x: float, y: float, text: str, points: float = 9) -> None:
        escaped = text.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")
        place = f"{x * POINTS_A_METRE:.2f} {y * POINTS_A_METRE:.2f}"
        self.operators.append(f"BT /F {points} Tf {place} Td ({escaped}) Tj ET")


def document(pages: Sequence[Page], size: tuple[float, float]) -> bytes:
    """The file for pages of that width and height. It asks viewers to print at actual size, one-sided."""
    width, height = (f"{side * POINTS_A_METRE:.2f}" for side in size)
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R /ViewerPreferences << /PrintScaling /None /Duplex /Simplex >> >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 {width} {height}] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    ]
    for page in pages:
        content = "\n".join(page.operators)
        resources = "/Resources << /Font << /F 3 0 R >> >>"
        objects.append(f"<< /Type /Page /Parent 2 0 R {resources} /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(content)} >>\nstream\n{content}\nendstream")
    body, table = "%PDF-1.7\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, source in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{source}\nendobj\n"
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n"
    return (body + table + trailer).encode("ascii")
