"""The nsica window: a typed model (`model.Workbench`), a worker thread, and thin views."""
