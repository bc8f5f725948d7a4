"""What makes the rest quick on one core. Nothing here changes what is computed.

- Every kernel: `lanes` is vector arithmetic, and `stale` keeps numba's cache honest.
- DDPG: `tape` replays an update with `kernels`, `products` and `batch_norm`; `adam` and `arithmetic` serve it too.
"""
