"""The export to OpenGait. `run.py` and `config.yaml` go into each export."""
