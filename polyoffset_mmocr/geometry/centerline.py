"""The ends and the centre line of a word's outline, and crops straightened along that line.

Points are complex numbers x + iy here, so that turning by an angle is one product.
"""

import cmath

import cv2
import numpy as np

END_CANDIDATES = 96
CENTRE_POINTS = 24
# A shorter word has no clear direction of its own, and is read along its most level side.
MIN_ASPECT = 1.5
MAX_CROP_WIDTH = 16384
CROP_MARGIN = 0.1


class Ring:
    """A closed outline of (n, 2) points, addressed by the distance travelled along it."""

    def __init__(self, points: np.ndarray) -> None:
        self._points = np.append(to_complex(points), complex(*points[0]))
        self._along = np.append(0, np.abs(np.diff(self._points)).cumsum())
        self.length = float(self._along[-1])
        # The short side of the rectangle that has the same area and perimeter.
        area = cv2.contourArea(points)
        self.thickness = self.length / 4 - max(self.length**2 / 16 - area, 0) ** 0.5

    def at(self, distances: np.ndarray) -> np.ndarray:
        return np.interp(distances % self.length, self._along, self._points)

    def ends(self, reach: float) -> tuple[float, float]:
        """Return the two distances, ascending, at which an elongated outline turns back.

        There the points ``reach`` before and after are closest to each other.
        """
        distances = np.arange(END_CANDIDATES) * (self.length / END_CANDIDATES)
        before, after = self.at(distances + [[-reach], [reach]])
        chords = np.abs(after - before)
        first = chords.argmin()
        opposite = first + np.arange(END_CANDIDATES // 4, 3 * END_CANDIDATES // 4)
        second = opposite[chords[opposite % END_CANDIDATES].argmin()]
        return distances[first], second * (self.length / END_CANDIDATES)


def to_complex(points: np.ndarray) -> np.ndarray:
    return points[..., 0] + 1j * points[..., 1].astype(np.float64)


def to_points(numbers: np.ndarray) -> np.ndarray:
    return np.array(numbers[..., None], np.complex64, order='C').view(np.float32)


def straighten(
    image: np.ndarray,
    polygon: np.ndarray,
    height: int | None = None,
    margin: float = CROP_MARGIN,
    angle: float | None = None,
) -> np.ndarray:
    """Cut a word out of the image, unbent so that its centre line is level.

    Args:
        image: The image that the polygon was found in.
        polygon: Flat or (n, 2), in either winding, starting anywhere.
        height: Of the crop. By default the word keeps its size.
        margin: Added on every side, as a share of the word's height. Outlines fit tightly, and
            recognisers read better with a little room.
        angle: The direction in which the word reads, in degrees clockwise from "to the right".
            By default words run left to right or, when upright, top to bottom.
    """
    top, bottom = word_edges(np.asarray(polygon, np.float32).reshape(-1, 2), angle)
    thickness = max(float(np.abs(bottom - top).mean()), 1.0)
    along = np.append(0, np.abs(np.diff(top + bottom)).cumsum()) / 2
    border = margin * thickness
    rows = max(round(thickness + 2 * border), 1)
    aspect = (along[-1] + 2 * border) / (thickness + 2 * border)
    columns = int(np.clip(round(rows * aspect), 1, MAX_CROP_WIDTH))

    u = (np.arange(columns) + 0.5) / columns * (along[-1] + 2 * border) - border
    v = (np.arange(rows)[:, None] + 0.5) / rows * (1 + 2 * margin) - margin
    points = (1 - v) * follow_edge(top, along, u) + v * follow_edge(bottom, along, u)
    crop = sample(image, to_points(points))
    if height is None:
        return crop
    interpolation = cv2.INTER_AREA if height < rows else cv2.INTER_LINEAR
    return cv2.resize(crop, (max(round(height * aspect), 1), height), interpolation=interpolation)


def sample(image: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Return the image's colours at (rows, columns, 2) points, whose columns are straight."""
    grid = points - 0.5
    # remap takes no image over 32,767 pixels wide, so it gets only the part that it reads.
    rim = np.ascontiguousarray(grid[[0, -1]].reshape(-1, 2).T)
    last = np.array(image.shape[1::-1]) - 1
    x0, y0 = np.clip(rim.min(1) - 2, 0, last).astype(int).tolist()
    x1, y1 = np.clip(rim.max(1) + 4, 1, last + 1).astype(int).tolist()
    step = max(x1 - x0, y1 - y0) // 32767 + 1
    grid[..., 0] -= x0
    grid[..., 1] -= y0
    part = image[y0:y1:step, x0:x1:step]
    return cv2.remap(part, grid / step, None, cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE)


def word_edges(points: np.ndarray, angle: float | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Return facing points on a word's top and bottom edges, in reading order."""
    along = None if angle is None else np.exp(1j * np.radians(angle))
    if len(points) > 4 and (ring := Ring(points)).length / 2 > 3 * ring.thickness > 0:
        top, bottom = _ribbon(ring)
    else:
        quad = points if len(points) == 4 else cv2.boxPoints(cv2.minAreaRect(points))
        top, bottom = _long_sides(to_complex(quad), along)
    heading = top[-1] + bottom[-1] - top[0] - bottom[0]
    if along is None:
        along = 1j if abs(heading.real) < 0.2 * abs(heading.imag) else 1
    if (heading / along).real < 0:
        top, bottom = top[::-1], bottom[::-1]
    is_mirrored = ((bottom - top)[1:] * np.diff(top + bottom).conj()).imag.sum() < 0
    return (bottom, top) if is_mirrored else (top, bottom)


def _long_sides(quad: np.ndarray, along: complex | None) -> tuple[np.ndarray, np.ndarray]:
    a, b, c, d = quad
    first, second = b - a + c - d, d - a + c - b
    if along is not None:
        first, second = first / along, second / along
    if along is None and max(abs(first), abs(second)) >= MIN_ASPECT * min(abs(first), abs(second)):
        along_first = abs(first) > abs(second)
    else:
        along_first = abs(first.real * second) > abs(second.real * first)
    return (quad[[0, 1]], quad[[3, 2]]) if along_first else (quad[[0, 3]], quad[[1, 2]])


def _ribbon(ring: Ring) -> tuple[np.ndarray, np.ndarray]:
    """Fit a smooth centre line, and return the edges of a band around it that holds the word."""
    start, turn = ring.ends(min(1.25 * ring.thickness, ring.length / 6))
    steps = np.linspace(0, 1, CENTRE_POINTS)
    cap = min(0.7 * ring.thickness, ring.length / 10)  # the stretch that crosses an end
    there = ring.at(start + cap + steps * (turn - start - 2 * cap))
    back = ring.at(start - cap - steps * (start + ring.length - turn - 2 * cap))
    degree = int(np.clip(ring.length / 2 / ring.thickness - 1, 2, 7))
    centre = np.polyval(np.polyfit(steps, (there + back) / 2, degree), steps)
    tangent = np.exp(1j * np.angle(np.gradient(centre, edge_order=2)))

    # Each point of the outline, as a distance along and across the nearest point of the line.
    outline = ring.at(np.linspace(0, ring.length, 8 * CENTRE_POINTS))
    nearest = np.abs(outline[:, None] - centre).argmin(1)
    local = (outline - centre[nearest]) / tangent[nearest]
    before = local.real[nearest == 0].min(initial=-1e-3)
    after = local.real[nearest == CENTRE_POINTS - 1].max(initial=1e-3)
    half = np.abs(((there - back) / tangent).imag) / 2
    half = np.polyval(np.polyfit(steps, half, 1), steps).clip(0.5)  # perspective narrows a word

    centre = np.r_[centre[0] + before * tangent[0], centre, centre[-1] + after * tangent[-1]]
    across = np.pad(1j * tangent * half, 1, mode='edge')
    return centre - across, centre + across


def follow_edge(edge: np.ndarray, along: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Interpolate along an edge, and go straight on past its ends."""
    first, last = (cmath.rect(1, cmath.phase(x)) for x in (edge[1] - edge[0], edge[-1] - edge[-2]))
    beyond = first * np.minimum(distances, 0) + last * np.maximum(distances - along[-1], 0)
    return np.interp(distances, along, edge) + beyond
