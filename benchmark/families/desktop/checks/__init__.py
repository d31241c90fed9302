from benchmark.families.desktop.checks._application_forms import GROUPS

GROUPED = {
    "_notebook_cells": (
        "are_jupyter_outputs_cleared",
        "compare_notebook_cells",
        "compare_notebook_outputs",
        "is_jupyter_cell_executed",
    ),
    **{module: tuple(forms) for module, forms in GROUPS.items()},
}
