"""Setups, training runs, matches and their statistics.

- `setup` and `catalogue` say what to train; `learners`, `training`, `evaluation` and `parallel` train it; `run` and
  `store` keep it; `measures`, `intervals` and `claims` judge it.
- `players` measures players, and `tables` keeps those measurements.
- `recording` writes `data/`.
"""
