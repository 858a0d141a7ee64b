from argparse import ArgumentParser

from django.db.models import Count

from benchmark.models import Board
from benchmark.models.conditions import Conditions
from benchmark.runs import boards, temperatures
from sandbox.errors import EndpointRefused, InputError, ProviderError
from twentyfold.cli import options as shared
from twentyfold.cli.command import Actions, note, print_json, print_result
from twentyfold.cli.setting import suite_named
from twentyfold.cli.tables import print_table


class Command(Actions):
    help = "Fix the conditions under which agents are compared."

    def add_arguments(self, parser: ArgumentParser) -> None:
        opening = self.action(parser, "open", "Open a board, with its own user and judge.")
        opening.add_argument("suite", metavar="SUITE")
        shared.add_endpoint_options(opening)
        shared.add_condition_options(opening, roles_required=True)
        feature = self.action(parser, "feature", "Lead the front page with a board.")
        feature.add_argument("slug", metavar="SLUG")
        self.action(parser, "list", "List the boards.")

    def do_open(self, options: shared.Options) -> None:
        suite = suite_named(options["suite"])
        conditions = shared.conditions_from(options, suite, None)
        _try_models(conditions := boards.with_stored_access(suite, conditions))
        # A temperature that the test left out makes it another board.
        conditions = boards.with_stored_access(suite, temperatures.as_tested(suite, conditions))
        earlier, board = (
            Board.objects.measured(suite, conditions),
            boards.open_board(suite, conditions),
        )
        if earlier:
            note("This board exists. Only a price or a key that you gave has changed.")
        said = f"Opened {board.slug}. Enter an agent: twentyfold run --board {board} --model SPEC"
        print_result(options, {"slug": board.slug}, said)

    def do_feature(self, options: shared.Options) -> None:
        if (board := Board.objects.filter(slug=options["slug"]).first()) is None:
            raise InputError(f"there is no board {options['slug']!r}; see twentyfold board list")
        boards.feature(board)
        print_result(options, {"slug": board.slug}, f"The front page now leads with {board.slug}.")

    def do_list(self, options: shared.Options) -> None:
        sized = Board.objects.annotate(size=Count("campaigns")).order_by("id")
        columns = ("slug", "source", "task_count", "trials_per_task", "size", "is_open")
        names = ("slug", "source", "tasks", "trials_per_task", "campaigns", "open")
        rows = list(sized.values_list(*columns))
        if options["json"]:
            print_json([dict(zip(names, row, strict=True)) for row in rows])
        else:
            headings = ["Board", "Source", "Tasks", "Trials", "Campaigns", "Open"]
            print_table(headings, ((*row[:-1], "yes" if row[-1] else "no") for row in rows))


def _try_models(conditions: Conditions) -> None:
    """Only a refusal stops it: the site may have keys and a network that this shell lacks."""
    for config, role in {c: r for r, c in conditions.supporting.items()}.items():
        try:
            boards.try_model(config)
        except EndpointRefused as refusal:
            raise InputError(f"the {role}'s endpoint does not work: {refusal}") from None
        except (InputError, ProviderError) as problem:
            note(f"The {role} could not be tested from here: {problem}")
