import contextlib
import re

import pytest
from django.core.management import call_command

from tests.leaderboard.test_true_to_the_count import read


@pytest.mark.parametrize("mark", "PFEW")
def test_one_trial_of_one_task_is_singular_and_gives_no_figure_twice(record, client, capsys, mark):
    campaign = record("once", {"a": mark}, text="Done.")
    board, own = campaign.board.get_absolute_url(), campaign.get_absolute_url()
    pages = {each: read(client, each) for each in (board, "/boards/", own)}
    with contextlib.suppress(SystemExit):
        call_command("report", campaign.slug)
    pages["terminal"] = "".join(capsys.readouterr())
    for name, page in pages.items():
        assert not re.search(r"(?<![\d.,@^])1 (trials|tasks|errors|times|are)\b", page), name
        assert "Retention" not in page, name
    for page in (client.get(each).text for each in (board, "/boards/", own)):
        headings = re.findall(r">\s*(pass[@^]1)\s*<(?:/a|/dt|small)>", page)
        assert headings == ["pass@1"]
    assert re.findall(r"pass[@^]1", pages["terminal"]) == ["pass@1"]
