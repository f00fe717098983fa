"""Prints PyTorch's best rate of float32 matrix products, in operations a second."""

import time

import torch


def rate(size):
    square = torch.randn(size, size)
    began = time.perf_counter()
    square @ square
    return 2 * size**3 / (time.perf_counter() - began)


print(max(rate(size) for size in (512, 1024, 2048) for _ in range(8)))
