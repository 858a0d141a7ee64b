import pytest

from sandbox.textfile import decode_spreadsheet, read_text

HEAD = "task,trial,passed\n"
UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
WESTERN = ("€", "café", "Müller", "niño", "ÉÀ", "£5", "“œuvre”", "12")
TITLES = ("", "BMW run\n", "Kosten in €\n", "===== *** =====\n", "# coding: latin-1\n")


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
def test_a_short_table_reads_as_it_was_written(encoding):
    words = WESTERN if encoding == "cp1252" else (*WESTERN, "Привет", "日本語", "😀")
    for title in TITLES:
        for word in words:
            for rows in (1, 30):
                text = title + HEAD + f"{word},1,0\n" * rows
                assert decode_spreadsheet(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_only_accent_may_come_late_in_a_large_table(encoding):
    text = HEAD + "a,1,1\n" * 2_000_000 + "é,1,1\n" + "a,1,1\n" * 1000
    assert decode_spreadsheet(text.encode(encoding))[-6006:-6000] == "é,1,1\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", ["", "a", "€", "BMW dealers\n", "# coding: latin-1\né", "日本語"])
def test_a_suites_file_is_never_guessed_at(tmp_path, text, encoding):
    (path := tmp_path / "policy.md").write_text(text, encoding)
    assert read_text(path) == text
