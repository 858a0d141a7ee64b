"""The rules of the conversation, which a format supplies and a board records."""

import re
from dataclasses import dataclass, field

from sandbox.trace import DONE, Record

_AFTER_A_WORD = re.compile(r"\w[ \t\"'`*“‘(]*\Z")
_NEXT_WORD = re.compile(r"[^\w.!\n]*(\w)")


class ConversationRules(Record):
    """The defaults are our own format's, and those of every board that records no rules.

    A new field must default to None, which leaves stored boards their fingerprints.
    """

    # The user thanks the agent, who gets another turn, and holds out where the facts say so.
    user_stays: bool = False
    # The end marker counts only as the last thing in a reply.
    done_comes_last: bool = False
    # Otherwise the agent is reminded, and fails at the limit on empty replies.
    empty_reply_goes_to_user: bool = False
    # A call to a tool that ends the conversation is not made, and nor are the calls beside it.
    end_tool_stops_calls: bool = False
    # The policy is a system message of its own, after the preamble.
    separate_policy: bool = False
    # Tools' schemas have no titles and no references, and allow no further arguments.
    plain_schemas: bool = False

    def __str__(self) -> str:
        clauses = {
            "the user never leaves": self.user_stays,
            f"{DONE} counts only at the end of a reply": self.done_comes_last,
            "an empty reply goes to the user": self.empty_reply_goes_to_user,
            "calls beside an end-turn tool are skipped": self.end_tool_stops_calls,
            "the policy is a second system message": self.separate_policy,
            "tool schemas are simplified": self.plain_schemas,
        }
        return "; ".join(each for each, holds in clauses.items() if holds) or "Twentyfold's own"

    def says_done(self, reply: str) -> bool:
        """Whether a reply ends the conversation. Merely speaking of the marker does not."""
        before, marker, after = reply.rstrip().rpartition(DONE)
        if not marker or self.done_comes_last:
            return bool(marker) and not after
        following = _NEXT_WORD.match(after)
        goes_on = "?" in after or bool(following and following[1].islower())
        return not (goes_on and _AFTER_A_WORD.search(before[-40:]))


@dataclass(frozen=True)
class Conventions:
    """The conditions that a format gives a new campaign, unless options say otherwise."""

    rules: ConversationRules | None = None
    parallel_tool_calls: bool | None = None
    # Of the user and the judge.
    temperatures: dict[str, float] = field(default_factory=dict)
