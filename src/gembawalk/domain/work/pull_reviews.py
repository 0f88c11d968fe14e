"""How a pull request's review reads among its comments, and whether one of ours has arrived."""

from collections.abc import Sequence

from gembawalk.domain.base.text import one_line
from gembawalk.domain.work.items import Item, LineComment

APPROVED, CHANGES_REQUESTED, DISMISSED = "Approved.", "Changes requested.", "Dismissed review."


def review_text(verdict: str, body: str) -> str:
    return "\n\n".join(filter(None, (verdict, body)))


def review_arrived(
    verdict: str, body: str, remarks: Sequence[LineComment], before: Item, after: Item
) -> bool:
    """A remark may have gone into the body, and a push may have dismissed the review since."""
    new = [one_line(text) for text in after.own_reviews[len(before.own_reviews) :]]
    openings = tuple(one_line(review_text(each, body)) for each in (verdict, DISMISSED))
    if not (ours := [text for text in new if text.startswith(openings)]):
        return False
    said = " ".join([*ours, *(one_line(comment.text) for comment in after.line_comments)])
    return all(one_line(remark.text) in said for remark in remarks)
