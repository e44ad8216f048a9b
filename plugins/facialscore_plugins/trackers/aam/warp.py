"""The piecewise-affine warp between the mean shape and any other."""

from typing import Any

import cv2
import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.spatial import Delaunay, KDTree

from facialscore import Floats, Ints

from .shapes import Shape, ShapeModel, as_points, as_shape

_BORDER = 0.1  # of the face's extent: an outline shows only with what lies beyond it


class Warp:
    """A grid over the mean shape, with `pixels` to its extent, each tied to a triangle's corners.

    A pixel outside all triangles keeps its distance from the nearest one inside.
    """

    def __init__(self, shapes: ShapeModel, pixels: int) -> None:
        self.shapes, self.pixels = shapes, pixels
        points = as_points(shapes.mean)
        low, high = points.min(0) - _BORDER, points.max(0) + _BORDER
        counts = 2 * np.ceil((high - low) * pixels / 2).astype(int)
        x, y = (low[axis] + np.arange(counts[axis]) / pixels for axis in (0, 1))
        self.grid: Shape = x + 1j * y[:, None]
        mesh, places = Delaunay(points), self.grid.ravel()
        self.triangles: Ints = mesh.simplices
        owners = mesh.find_simplex(as_points(places))
        inside = np.flatnonzero(owners >= 0)
        nearest = inside[_nearest(places[inside], places)]
        corners = self.triangles[owners[nearest]]
        weights = _barycentric(places[nearest], shapes.mean[corners])
        rows = np.arange(0, corners.size + 1, 3)
        self.weights = csr_array(
            (weights.ravel(), corners.ravel(), rows), (len(places), len(points))
        )
        self.beyond: Shape = places - places[nearest]
        columns = [self.weights.astype(np.float32), csr_array(as_points(self.beyond), dtype="f")]
        self._matrix = hstack(columns, "csr")

    def sample(self, image: Any, shape: Shape) -> Any:
        """The shape-free picture of what lies under `shape`."""
        turn = self.shapes.pose(shape)[1]
        known = np.concatenate([shape, (turn, 1j * turn)])
        x, y = (
            (self._matrix @ axis.astype(np.float32)).reshape(self.grid.shape)
            for axis in (known.real, known.imag)
        )
        return cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    def paint(self, picture: Any, shape: Shape, size: int) -> Any:
        """The reverse: a shape-free picture drawn on `shape`, in a black square."""
        owners = np.full((size, size), -1, np.int32)
        for number, corners in enumerate(as_points(shape[self.triangles])):
            cv2.fillConvexPoly(owners, np.rint(corners).astype(np.int32), number)
        turn = self.shapes.pose(shape)[1]
        y, x = np.nonzero(owners >= 0)
        pixels, inside = as_shape(np.indices((size, size), float).T).ravel(), x + 1j * y
        nearest = _nearest(inside, pixels)
        corners = self.triangles[owners[y, x][nearest]]
        weights = _barycentric(inside[nearest], shape[corners]).clip(1e-9)
        weights /= weights.sum(1, keepdims=True)
        beyond = (pixels - (weights * shape[corners]).sum(1)) / turn
        places = (weights * self.shapes.mean[corners]).sum(1) + beyond
        source = as_points((places - self.grid[0, 0]) * self.pixels).astype(np.float32)
        source[abs(pixels - inside[nearest]) > 0.9 * _BORDER * abs(turn)] = -9
        across, down = source.T.reshape(2, size, size)
        return cv2.remap(picture, across, down, cv2.INTER_LINEAR)


def _nearest(among: Shape, places: Shape) -> Ints:
    return KDTree(as_points(among)).query(as_points(places))[1]


def _barycentric(places: Shape, corners: Shape) -> Floats:
    """(places, 3) weights of each place's three corners: the areas opposite them."""
    spokes = corners - places[:, None]
    areas = (np.roll(spokes, -1, 1).conj() * np.roll(spokes, 1, 1)).imag
    return areas / (areas.sum(1, keepdims=True) + 1e-18)  # a closed eye may have no area
