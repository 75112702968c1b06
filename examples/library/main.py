"""loopc build kernels.loop --emit python && python3 main.py"""

import kernels
import numpy as np

x = np.array([1.0, 2.0, 4.0, 8.0, 16.0])
means = np.empty(4)
kernels.moving_mean(x, 2, means)
print("means:", *means)

a = np.array([[3.0, 4.0], [0.0, 2.0]])
longest = kernels.normalize_rows(a)
print(f"longest: {longest}, first row:", *a[0])

try:
    kernels.moving_mean(x, 0, np.empty(6))
except kernels.Trap as trap:
    print("refused:", trap)
