"""What needs a running kernel: the `workbench` with its `setup_form`, and the `playing` board with its `clicks`."""
