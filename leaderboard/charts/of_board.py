"""A board's charts. One with nothing to show is None."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from benchmark.scoring import terms
from benchmark.scoring.figures import HARM_RATE, Basis, Figure, Figures
from benchmark.scoring.wording import UNKNOWN, percent, show
from leaderboard.board_view import BoardView
from leaderboard.charts.chart import Axis, Chart, Mark, Row, Series, marks
from leaderboard.standings import FRONTIERS, BoardRow, Entrant

# As many as a chart has room to name.
MAX_AGENTS = 20
MAX_CURVES = 6
_MAX_POINTS = 20
_SHADES = 5


@dataclass(frozen=True)
class Charts:
    spread: Chart | None
    consistency: Chart | None
    curves: Chart | None
    success: Chart | None
    dependability: Chart | None
    harm: Chart | None
    # Each agent's name, and for each domain its pass@1 and the shade of its cell.
    domains: list[tuple[str, list[tuple[str, str]]]]
    # Rows whose trials are undecided or were stopped early.
    left_out: int


class _Agent:
    """Several charts and their tables show each figure, so it is worked out and written once."""

    def __init__(self, name: str, url: str, figures: Figures) -> None:
        self.name, self.url, self.figures = name, url, figures
        self._known: dict[str, tuple[Figure, str]] = {}

    def _read(self, name: str) -> tuple[Figure, str]:
        if name not in self._known:
            found = self.figures.figure(name)
            self._known[name] = found, UNKNOWN if found.basis is Basis.UNKNOWN else str(show(found))
        return self._known[name]

    def write(self, figure: str) -> str:
        return self._read(figure)[1]

    def row(self, figures: Sequence[str]) -> Row:
        return Row(self.name, self.url, [self.write(each) for each in figures])

    def marks(self, titles: dict[str, str], x: str, y: str | int) -> list[Mark]:
        says = [f"{title}: {self.write(figure)}" for figure, title in titles.items()]
        height = self._read(y)[0] if isinstance(y, str) else y
        return marks(self.name, self.url, says, self._read(x)[0], height)


def board_charts(view: BoardView) -> Charts:
    finished = [row for row in view.ordered if row.complete and not row.scores.undecided]
    rows = ([row for row in finished if row.contends] or finished)[:MAX_AGENTS]
    names = _names(finished)
    agents = [_agent(view, row, names, row.figures) for row in rows]
    # The frontiers are those of k = n, whatever the view's k.
    priced = {row.entrant: each for row, each in zip(rows, agents, strict=True)}
    priced = priced if view.k == view.board.trials_per_task else {}
    return Charts(
        _spread(agents, view.k) if view.k > 1 else None,
        _scatter(agents, "pass_at_1", "pass@1", view.k) if view.k > 1 else None,
        _curves(view, rows, agents),
        _prices(view, names, priced, "cost_per_success", "Cost per success"),
        _prices(view, names, priced, "cost_per_dependable_task", "Cost per dependable task"),
        _scatter(agents, HARM_RATE, "Harm rate", view.k),
        _domains(view, rows, names),
        len(view.ordered) - len(finished),
    )


def _names(rows: list[BoardRow]) -> dict[Entrant, str]:
    """Distinct, because a chart has nothing else to tell two agents apart by."""
    names: dict[Entrant, str] = {}
    taken: set[str] = set()
    for row in rows:
        campaign = row.campaign
        name = campaign.slug if campaign.name in taken else campaign.name
        taken.add(name)
        unlabelled = row.scripted and "baseline" not in name
        names[row.entrant] = f"{name} (baseline)" if unlabelled else name
    return names


def _agent(view: BoardView, row: BoardRow, names: dict[Entrant, str], figures: Figures) -> _Agent:
    link = row.entrant.url + view.score_query
    # Copies flatter pass^k, which must show without a pointer, and in a saved picture.
    name = names[row.entrant] + " (copies)" * (row.copies and not row.scripted)
    return _Agent(name, link, figures)


def _spread(agents: list[_Agent], k: int) -> Chart | None:
    titles = {
        "pass_hat_k": f"Always (pass^{k})",
        "pass_at_1": "Usually (pass@1)",
        "pass_at_k": f"Once (pass@{k})",
    }
    shown = [each for each in agents if sum(each.figures.value(n) is not None for n in titles) > 1]
    if not shown:
        return None
    series = [
        Series(title, [m for at, each in enumerate(shown) for m in each.marks({n: title}, n, at)])
        for n, title in titles.items()
    ]
    return Chart(
        "spread",
        Axis("", "share"),
        Axis("", "labels", [each.name for each in shown]),
        series,
        headings=list(titles.values()),
        rows=[each.row(list(titles)) for each in shown],
    )


def _scatter(agents: list[_Agent], x: str, title: str, k: int) -> Chart | None:
    """A rate against pass^k. An agent of which one is unknown is only in the table."""
    y = "pass_hat_k"
    titles = {x: title, y: f"pass^{k}" if k > 1 else "pass@1"}
    dots = [mark for each in agents for mark in each.marks(titles, x, y)]
    if len(dots) < 2:
        return None
    return Chart(
        "dots",
        Axis(terms.HEADINGS[x], "share", from_zero=x == HARM_RATE),
        Axis(terms.in_a_row(k).heading, "share"),
        [Series("Agents", dots)],
        guide=[(0, 0), (1, 1)] if x != HARM_RATE else [],
        headings=list(titles.values()),
        rows=[each.row([x, y]) for each in agents],
    )


def _prices(
    view: BoardView, names: dict[Entrant, str], agents: dict[Entrant, _Agent], cost: str, title: str
) -> Chart | None:
    """The frontier, then the most dependable of the others. Adds those it lacks to `agents`."""
    points = [each for each in view.frontiers[cost] if each.entrant in names]
    if len(points) < 2:
        return None
    n, score = view.board.trials_per_task, FRONTIERS[cost]
    titles = {cost: title, score: "pass@1" if score == "pass_at_1" else f"pass^{n}"}
    best: list[Mark] = []
    others: list[Mark] = []
    rows = []
    for point in points[:MAX_AGENTS]:
        if point.entrant not in agents:
            row = BoardRow(point.entrant, n, view.domain)
            figures = row.scores.figures(row.campaign, n, view.domain)
            agents[point.entrant] = _agent(view, row, names, figures)
        agent = agents[point.entrant]
        (best if point.on_frontier else others).extend(agent.marks(titles, cost, score))
        cells = [*map(agent.write, titles), "yes" if point.on_frontier else "no"]
        rows.append(Row(agent.name, agent.url, cells))
    steps = pairwise(sorted((each.x, each.y) for each in best))
    return Chart(
        "dots",
        Axis(title, "dollars", from_zero=True),
        Axis(terms.HEADINGS[score], "share"),
        [Series("Best for its price", best), Series("Others", others)],
        guide=[corner for start, end in steps for corner in (start, (end[0], start[1]), end)],
        headings=[*titles.values(), "Best for its price"],
        rows=rows,
        out_of=len(points) if len(points) > MAX_AGENTS else None,
    )


def _curves(view: BoardView, rows: list[BoardRow], agents: list[_Agent]) -> Chart | None:
    """Reported totals have one only if they give a pass^k between the two ends."""
    ks = sorted({*view.ks[:: max(len(view.ks) // _MAX_POINTS, 1)], view.board.trials_per_task})
    series, table = [], []
    for row, agent in zip(rows, agents, strict=True):
        rates = [row.at(k, view.domain).always for k in ks]
        line = [
            mark
            for k, rate in zip(ks, rates, strict=True)
            for mark in marks(
                agent.name, agent.url, [f"pass^{k}: {percent(rate)}"], k, Figure(Basis.EXACT, rate)
            )
        ]
        if len(line) > (1 if row.scores.has_trials else 2):
            series.append(Series(agent.name, line))
            table.append(Row(agent.name, agent.url, [percent(rate) for rate in rates]))
        if len(series) == MAX_CURVES:
            break
    if not series:
        return None
    axes = Axis("Trials in a row, k", "count"), Axis("Tasks that pass k times in a row", "share")
    return Chart("lines", *axes, series, headings=[f"pass^{k}" for k in ks], rows=table)


def _domains(
    view: BoardView, rows: list[BoardRow], names: dict[Entrant, str]
) -> list[tuple[str, list[tuple[str, str]]]]:
    table = []
    for row in rows if len(view.domains) > 1 else []:
        rates = [row.entrant.value("pass_at_1", 1, domain) for domain in view.domains]
        if any(rate is not None for rate in rates):
            cells = [(percent(rate), str(round((rate or 0) * _SHADES))) for rate in rates]
            table.append((names[row.entrant], cells))
    return table
