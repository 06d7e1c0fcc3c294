import argparse
import io
import json

from emotts_jax.cli import phonemize


def run(monkeypatch, capsys, data, *arguments, status=0):
    parser = argparse.ArgumentParser()
    phonemize.add_arguments(parser)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert phonemize.run(parser.parse_args(arguments)) == status
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_a_line_for_each_line_and_bad_ones_do_not_stop_the_rest(monkeypatch, capsys):
    data = "\ufeffI have 2. Go!\r\n\nПривет\n".encode() + b"\xff\x81\n" + "绿了".encode()
    records = run(monkeypatch, capsys, data, status=1)
    assert ["error" in record for record in records] == [False, True, True, True, False]
    assert records[0]["spoken"] == "I have two. Go!"
    assert records[0]["words"][2]["syllables"][0]["phones"] == ["T", "UW"]
    syllables = [syllable for word in records[4]["words"] for syllable in word["syllables"]]
    assert [(syllable["text"], syllable["reading"]) for syllable in syllables] == [
        ("绿", "lv4"),
        ("了", "le5"),
    ]


def test_language_and_lexicon(monkeypatch, capsys, tmp_path):
    path = tmp_path / "lexicon.tsv"
    path.write_text("SQL\tsequel\n")
    (record,) = run(monkeypatch, capsys, b"SQL 3", "--language", "zh", "--lexicon", str(path))
    assert record["spoken"] == "sequel 三"
