"""Dense HSV SIFT from VLFeat's C library, driven with the settings of its vl_phow."""

import ctypes
import ctypes.util
from ctypes import POINTER, c_double, c_float, c_int, c_size_t, c_ssize_t, c_uint, c_void_p

import numpy as np

BIN_SIZES = (4, 6, 8, 10)
STEP = 5
REPEAT_EDGE_AND_TRANSPOSE = 1 | 4


class Filter(ctypes.Structure):
    """The leading fields of VlDsiftFilter, whose setters are inline and so not in the library."""

    _fields_ = (
        ("size_and_step", c_int * 4),
        ("min_x", c_int),
        ("min_y", c_int),
        ("max_and_geometry", c_int * 7),
        ("flat_window", c_int),
        ("window_size", c_double),
        ("count", c_int),
        ("length", c_int),
        ("frames", POINTER(c_double)),
        ("descriptors", POINTER(c_float)),
    )


LIBRARY = ctypes.util.find_library("vl")
if LIBRARY:
    vl = ctypes.CDLL(LIBRARY)
    vl.vl_set_num_threads(c_size_t(1))
    vl.vl_dsift_new_basic.restype = POINTER(Filter)
    vl.vl_dsift_process.argtypes = [POINTER(Filter), c_void_p]
    vl.vl_imconvcol_vf.argtypes = [c_void_p, c_size_t, c_void_p, c_size_t, c_size_t, c_size_t]
    vl.vl_imconvcol_vf.argtypes += [c_void_p, c_ssize_t, c_ssize_t, c_int, c_uint]


def hsv_planes(rgb):
    red, green, blue = np.moveaxis(rgb.astype(np.float32), 2, 0)
    top = np.maximum(np.maximum(red, green), blue)
    spread = top - np.minimum(np.minimum(red, green), blue)
    divisor = np.maximum(spread, 1)
    sixths = np.where(green == top, 2 + (blue - red) / divisor, 4 + (red - green) / divisor)
    sixths = np.where(red == top, (green - blue) / divisor, sixths)
    return [np.where(sixths < 0, sixths + 6, sixths) / 6, spread / np.maximum(top, 1), top / 255]


def smoothed(plane, sigma):
    reach = int(np.ceil(4 * sigma))
    taps = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    taps = (taps / taps.sum()).astype(np.float32)
    plane = np.ascontiguousarray(plane, np.float32)
    for _ in range(2):
        height, width = plane.shape
        out = np.empty((width, height), np.float32)
        source = (plane.ctypes.data, width, height, width)
        kernel = (taps.ctypes.data, -reach, reach)
        vl.vl_imconvcol_vf(out.ctypes.data, height, *source, *kernel, 1, REPEAT_EDGE_AND_TRANSPOSE)
        plane = out
    return plane


def dense_sift(plane, bin_size):
    """Returns frames (x, y, unused, contrast) and byte descriptors."""
    handle = vl.vl_dsift_new_basic(plane.shape[1], plane.shape[0], STEP, bin_size)
    sift = handle.contents
    sift.min_x = sift.min_y = 3 * (max(BIN_SIZES) - bin_size) // 2
    sift.flat_window, sift.window_size = 1, 1.5
    vl.vl_dsift_process(handle, plane.ctypes.data)
    frames = np.ctypeslib.as_array(sift.frames, (sift.count, 4)).copy()
    values = np.ctypeslib.as_array(sift.descriptors, (sift.count, 128))
    descriptors = np.minimum(values * 512, 255).astype(np.uint8)
    vl.vl_dsift_delete(handle)
    return frames, descriptors


def phow(rgb, least_contrast=0.005):
    """Returns sites (x, y, bin size), descriptors (384 bytes each) and each channel's contrast."""
    planes = hsv_planes(rgb)
    sites, descriptors, contrasts = [], [], []
    for size in BIN_SIZES:
        frames, values = zip(*(dense_sift(smoothed(plane, size / 6), size) for plane in planes), strict=True)
        kept = frames[2][:, 3] >= least_contrast
        sites.append(np.column_stack([frames[2][kept, :2], np.full(kept.sum(), size)]).astype(int))
        descriptors.append(np.hstack(values)[kept])
        contrasts.append(np.column_stack([frame[kept, 3] for frame in frames]))
    return np.vstack(sites), np.vstack(descriptors), np.vstack(contrasts)


def fisher_vector(descriptors, mixture):
    """VLFeat's improved Fisher vector. A row of `mixture` holds a weight, the means and the variances."""
    weights, means, variances = map(np.ascontiguousarray, np.split(mixture.astype(float), [1, 385], axis=1))
    data = descriptors.astype(float)
    out = np.empty(2 * means.size)
    double_precision, improved = 2, 3
    vl.vl_fisher_encode.argtypes = [c_void_p, c_uint, c_void_p, c_size_t, c_size_t, c_void_p, c_void_p]
    vl.vl_fisher_encode.argtypes += [c_void_p, c_size_t, c_int]
    gaussians = (means.ctypes.data, 384, len(means), variances.ctypes.data, weights.ctypes.data)
    vl.vl_fisher_encode(out.ctypes.data, double_precision, *gaussians, data.ctypes.data, len(data), improved)
    return out


def in_regions(sites, width, height):
    """Which sites lie in each of the four quadrants, the three bands and the whole image."""
    x, y = sites[:, 0], sites[:, 1]
    quadrant = 2 * (y >= height / 2) + (x >= width / 2)
    band = np.digitize(y, [height / 3, 2 * height / 3])
    return [quadrant == k for k in range(4)] + [band == k for k in range(3)] + [x >= 0]
