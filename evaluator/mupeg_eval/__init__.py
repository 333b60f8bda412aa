"""Scores gait recognition and tracking results against an edition's truth.

`evaluate` gives a `Report`, and `compare` and `validate` a `Comparison`. `identify` turns a
model's embeddings into answers, which `write_submission` stores; `import_results` does both from
files. For a paper, `results_table` sets runs side by side and `cite` gives the references. Bad
input raises `InputError`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from mupeg_eval.errors import InputError

if TYPE_CHECKING:
    from mupeg_eval.matching.identification import identify
    from mupeg_eval.paper.citing import cite
    from mupeg_eval.paper.results import ResultsTable, results_table
    from mupeg_eval.reports.comparison import Comparison
    from mupeg_eval.reports.report import Report
    from mupeg_eval.scoring.comparison import compare
    from mupeg_eval.scoring.evaluation import evaluate
    from mupeg_eval.scoring.importing import import_results
    from mupeg_eval.scoring.validation import validate
    from mupeg_eval.submissions.writing import write_submission

# The version of every package in the distribution. The build reads it from here.
__version__ = "0.1.0"

__all__ = [
    "Comparison",
    "InputError",
    "Report",
    "ResultsTable",
    "__version__",
    "cite",
    "compare",
    "evaluate",
    "identify",
    "import_results",
    "results_table",
    "validate",
    "write_submission",
]

_MODULE_OF = {
    "Comparison": "reports.comparison",
    "Report": "reports.report",
    "ResultsTable": "paper.results",
    "cite": "paper.citing",
    "compare": "scoring.comparison",
    "evaluate": "scoring.evaluation",
    "identify": "matching.identification",
    "import_results": "scoring.importing",
    "results_table": "paper.results",
    "validate": "scoring.validation",
    "write_submission": "submissions.writing",
}


def __getattr__(name: str) -> object:
    # Loaded on first use, so that commands that score nothing start without NumPy and SciPy.
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
