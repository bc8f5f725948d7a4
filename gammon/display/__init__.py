"""What the notebooks show.

- Any page: `parameters` checks what it is given, `page` shows its results, and `staging` readies it for the book.
- Runs and games: `curves`, `replay` (of a `game` or of attempts) and a setup's `report`.
- Single chapters: `lessons` and `reference`.
- `widgets` are for JupyterLab.
"""
