"""Submit a review. Whatever part of it GitHub refuses, its text still arrives."""

import asyncio
import re
from collections.abc import Sequence
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import count
from gembawalk.domain.work.actions import Action, Kind
from gembawalk.domain.work.evidence import GAP, REMOVED, FileDiff
from gembawalk.domain.work.items import PULL_REQUEST, Item, LineComment
from gembawalk.domain.work.pull_reviews import review_text
from gembawalk.trackers.github.api import Api, RefusedError
from gembawalk.trackers.github.diffs import Diffs
from gembawalk.trackers.github.own_text import OwnText
from gembawalk.trackers.github.records import number_of

_INVALID = 422
_ONLY_A_COMMENT = re.compile(r"(?i)your own pull request|only .* open pull requests")
_COMMIT_GONE = re.compile(r"(?i)commit.* not part of the pull request")


class _Review(Struct, frozen=True):
    action: Action
    commit: str
    as_comment: bool
    inline: tuple[LineComment, ...]

    @property
    def words(self) -> str:
        """The operator's note, and then each remark that does not go on its line."""
        folded = [_spelled_out(each) for each in self.action.comments if each not in self.inline]
        words = "\n\n".join(filter(None, [self.action.value, *folded]))
        needs_words = self.action.kind is Kind.REQUEST_CHANGES
        return words or ("See the comments on the lines." if needs_words else "")

    @property
    def text(self) -> str:
        """How it reads as a comment, which is the same whether or not GitHub takes the verdict."""
        return review_text(self.action.verdict, self.words)

    @property
    def request(self) -> dict[str, object]:
        verdict = "APPROVE" if self.action.kind is Kind.APPROVE else "REQUEST_CHANGES"
        request: dict[str, object] = {
            "event": "COMMENT" if self.as_comment else verdict,
            "body": self.text if self.as_comment else self.words,
            "commit_id": self.commit,
            "comments": [_placed(each) for each in self.inline],
        }
        return {name: value for name, value in request.items() if value}

    def after_refusal(self, cause: str) -> "_Review":
        """The review to try next. GitHub does not say which comment it could not place."""
        if _ONLY_A_COMMENT.search(cause):
            return replace(self, as_comment=True)
        if _COMMIT_GONE.search(cause):
            return replace(self, as_comment=True, commit="", inline=())
        return replace(self, inline=())


def _planned(action: Action, pull: Item) -> _Review:
    if pull.type != PULL_REQUEST:
        raise GembaError(f"{pull.id} is not a pull request, so it cannot be reviewed")
    commit = action.head or pull.head
    # GitHub would count the approval for the new commits too.
    if action.kind is Kind.APPROVE and commit != pull.head:
        raise GembaError(f"{pull.id} has new commits since it was shown; drop this, and look again")
    return _Review(action, commit, pull.own, action.comments)


def preview(action: Action, pull: Item) -> str:
    review = _planned(action, pull)
    verdict = "approves" if action.kind is Kind.APPROVE else "requests changes"
    if review.as_comment:
        verdict = f'only comments, and starts "{action.verdict}", as the pull request is your own'
    words = f"submit a review of {review.commit[:7]} that {verdict}"
    if action.comments:
        remarks = count(len(action.comments), "inline comment")
        words += f", with {remarks} (any on a line outside the diff goes in its body)"
    return words + ("" if pull.live else ", which does not reopen the pull request")


class Reviews:
    def __init__(self, api: Api, diffs: Diffs, own_text: OwnText) -> None:
        self._api, self._diffs, self._own_text = api, diffs, own_text

    async def submit(self, action: Action, pull: Item) -> None:
        review, number = _planned(action, pull), number_of(pull.id)
        if review.inline and (files := (await self._diffs.of_pull(number, review.commit)).files):
            review = replace(review, inline=tuple(c for c in review.inline if _fits(c, files)))
        while True:
            texts = [review.text, *(each.text for each in review.inline)]
            await asyncio.to_thread(self._own_text.remember, *texts)
            try:
                await self._api.rest("POST", f"pulls/{number}/reviews", review.request)
                return
            except RefusedError as error:
                refused, review = review, review.after_refusal(str(error))
                if error.kind != _INVALID or review == refused:
                    raise


def _fits(comment: LineComment, files: Sequence[FileDiff]) -> bool:
    """GitHub takes a comment only on lines of the diff, and a range only within one hunk."""
    ends = {comment.line, comment.end_line or comment.line}
    lines = [line for file in files if file.path == comment.path for line in file.lines]
    return any(
        ends <= {line.number for line in hunk if (line.sign == REMOVED) == comment.removed}
        for is_gap, hunk in groupby(lines, lambda line: line.sign == GAP)
        if not is_gap
    )


def _placed(comment: LineComment) -> dict[str, object]:
    side, last = "LEFT" if comment.removed else "RIGHT", comment.end_line or comment.line
    start = {"start_line": comment.line, "start_side": side} if comment.line < last else {}
    return {"path": comment.path, "body": comment.text, "line": last, "side": side, **start}


def _spelled_out(comment: LineComment) -> str:
    """The place and the code are indented, so that Markdown shows them as they are."""
    place = comment.where + (" (removed)" if comment.removed else "")
    code = "\n".join(f"    {line}" for line in f"{place}\n{comment.quote}".splitlines())
    return f"On these lines:\n\n{code}\n\n{comment.text}"
