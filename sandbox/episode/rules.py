"""What a campaign and its harness decide about an episode."""

from dataclasses import dataclass, field

from sandbox.episode.faults import Faults
from sandbox.episode.limits import Limits
from sandbox.episode.monitors import Monitors
from sandbox.episode.retrieval import Retrieval
from sandbox.episode.write_guard import CheckWrites
from sandbox.suites.conversation import ConversationRules


@dataclass(frozen=True)
class EpisodeRules:
    limits: Limits = field(default_factory=Limits)
    faults: Faults | None = None
    # Globs; with none, every tool is offered.
    tools: tuple[str, ...] = ()
    monitors: Monitors = "off"
    conversation: ConversationRules = field(default_factory=ConversationRules)
    check_writes: CheckWrites = "off"
    refuse_stale_writes: bool = False
    retrieval: Retrieval | None = None
