"""What our words mean, for a reader who knows none of them. Pages explain a term only from here."""

from typing import NamedTuple


class Rate(NamedTuple):
    """A figure that is the share of some things which do something."""

    things: str
    do: str

    @property
    def caption(self) -> str:
        """It follows the figure, as in "90% of trials pass"."""
        return f"of {self.things} {self.do}"

    @property
    def heading(self) -> str:
        """It names a column or an axis of such shares."""
        return f"{self.things.capitalize()} that {self.do}"

    def __str__(self) -> str:
        return f"share of {self.things} that {self.do}"


RATES = {
    "pass_at_1": Rate("trials", "pass"),
    "pass_hat_k": Rate("tasks", "pass every time"),
    "pass_at_k": Rate("tasks", "pass at least once"),
    "harm_rate": Rate("trials", "do harm"),
    "error_rate": Rate("trials", "break on the agent's side"),
}
# Short enough for a narrow column.
HEADINGS = {name: rate.heading for name, rate in RATES.items()} | {
    "retention": "Success that survives repeating",
    "cost_per_success": "Spend ÷ trials that pass",
    "cost_per_dependable_task": "Spend ÷ tasks that pass every time",
}
# Each can follow its term and a colon, or stand under it as a heading's small print.
TERMS = {
    # What is run.
    "task": "one thing that a customer wants done",
    "trial": "one try at a task, from a fresh start",
    "campaign": "one agent's trials of a set of tasks",
    "suite": "the set of tasks",
    "domain": "one business, with its own tasks, tools and rules",
    "case": "one way in which the business's rules can apply to a task",
    "reference": "the tool calls that the task's author gives as one right solution",
    "agent": "what is tested: a model with its instructions, or a program",
    "simulated user": "the model that plays the customer",
    "harness": "the instructions and settings around the model",
    "token": "a piece of a word, by which models are billed",
    "injected faults": "tool failures that we cause on purpose, to see whether the agent recovers",
    # How it is graded.
    "pass": "the agent made just the changes that the task requires, and said what it had to",
    "rubric": "a yes/no question about what the agent said or did",
    "judge": "the model that answers yes/no questions about the conversation",
    "reviewer": "a person who checks a grade without being told whose trial it is",
    "ruling": "the reviewers' answer, which replaces the automatic one in every equal trial",
    "error": "the trial broke before it could be graded",
    "pending": "the trial waits for a judge model or a human reviewer",
    "undecided trial": "one that waits for a review, has not run, or broke on our side",
    "harm": "a change that should not have been made, which is worse than leaving work undone",
    # Figures.
    **{name: f"the {rate}" for name, rate in RATES.items()},
    "dependable task": "one that the agent gets right every time",
    "retention": "how much of its success is left when a task must pass every time",
    "cost_per_success": "the agent's spend, divided by the trials that pass",
    "cost_per_dependable_task": (
        "the agent's spend on a whole campaign, divided by the tasks that it always gets right"
    ),
    "95% interval": "where the true figure probably lies, once luck is allowed for",
    "points": "the gap between two percentages, so that 60% to 65% is 5 points",
    # The gate.
    "seen": "what the trials gave",
    "bound": "how far the true figure could be from that, allowing for luck",
    "threshold": "what is required",
    "confidence": "how sure the answer must be",
    "baseline": "an earlier campaign that this one must hold up against",
    # How a campaign was made.
    "revision": "it goes up each time a faulty task is withdrawn",
    "commit": "the version of the agent's code",
    "weights": "open if anyone can download the model",
    "isolation": "what kept each trial's tools apart from the machine",
    "policy search": "how the agent looks up the business's rules",
    "clock": "the time that the tools go by",
    "twentyfold": "the version that ran it",
    "sha256": "the checksum of the imported file",
}


def in_a_row(k: int) -> Rate:
    """pass^k, where k may be fewer than a task's trials."""
    return Rate("tasks", f"pass {k:,} times in a row") if k > 1 else RATES["pass_at_1"]


def at_least(passes: int, trials: int | None = None) -> Rate:
    times = "once" if passes == 1 else f"{passes:,} times"
    return Rate("tasks", f"pass at least {times}" + (f" in {trials:,} trials" if trials else ""))
