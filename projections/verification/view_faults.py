"""What any check of a view says if the view's position cannot be right."""

from ledger.errors import Unavailable
from ledger.evidence.problems import VerifyProblem
from projections.views.storage import View


def beyond_the_end(view: View, position: int, size: int) -> VerifyProblem:
    fault = f"the view {view.name} has reached position {position}, beyond the ledger's"
    return VerifyProblem("view", size + 1, f"{fault} end: it was edited, or events were cut off")


def being_rebuilt(view: View) -> Unavailable:
    return Unavailable(f"the view {view.name} is being rebuilt; verify afterwards")
