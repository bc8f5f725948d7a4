"""Measuring players.

`matches`, `rollouts` and `judging` measure strength, and `rule_exam` a grasp of the rules. `masked_ppo` is the control
that is handed the rules.
"""
