"""The report as one page that needs no other file and no script."""

import base64
import importlib.resources
from collections.abc import Iterator
from typing import Any

import jinja2

from emotts_jax.audio.write import encode
from emotts_jax.evaluation.figures import KEYS
from emotts_jax.evaluation.listener import SAMPLE_RATE, read_clip
from emotts_jax.evaluation.metrics import METRICS, SHIFTS, Scored
from emotts_jax.evaluation.panel import JUDGES
from emotts_jax.evaluation.picture import picture
from emotts_jax.evaluation.recordings import COPY
from emotts_jax.evaluation.report import Report, confusion, spell, worst_first

WORST_CLIPS, BEST_CLIPS = 24, 6
MOST_MEDIA_BYTES = 6_000_000
MOST_SECONDS = 15
_MOST_ROWS = 40


def render(report: Report) -> str:
    template = (importlib.resources.files(__package__) / "page.html").read_text("utf-8")
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    return environment.from_string(template).render(
        report=report,
        metrics=METRICS,
        spell=spell,
        overall=_table({METRICS[m].title: (m, report.overall) for m in METRICS}),
        sections=list(_sections(report)),
        shifts=[table for metric in SHIFTS if (table := _grouped_table(report, "emotion", metric))],
        confusions=list(_confusions(report)),
        cards=_cards(report),
        most_rows=_MOST_ROWS,
    )


def _table(rows: dict[str, tuple[str, dict[str, Any]]], title: str = "") -> dict[str, Any] | None:
    """Each row is a metric and every column's figures. Empty rows and columns are left out."""
    found = {
        label: (metric, own)
        for label, (metric, by_column) in rows.items()
        if (own := {name: figures[metric] for name, figures in by_column.items() if metric in figures})
    }
    order = next(iter(rows.values()))[1]
    columns = [name for name in order if any(name in own for _, own in found.values())]
    return {"title": title, "columns": columns, "rows": found} if found else None


def _grouped_table(report: Report, key: str, metric: str) -> dict[str, Any] | None:
    by_column = report.grouped[key]
    values = list(next(iter(by_column.values())))[:_MOST_ROWS]
    rows = {v: (metric, {name: own.get(v, {}) for name, own in by_column.items()}) for v in values}
    return _table(rows, METRICS[metric].title)


def _sections(report: Report) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    for key in KEYS:
        tables = [
            t for metric in METRICS if metric not in SHIFTS and (t := _grouped_table(report, key, metric))
        ]
        if tables and len(next(iter(report.grouped[key].values()))) > 1:
            yield key, tables


def _confusions(report: Report) -> Iterator[dict[str, Any]]:
    counted = {
        (METRICS[judge].title, column.system.name): counts
        for judge in JUDGES
        for column in report.columns
        if column.partners is None and (counts := confusion(column.clips, judge))
    }
    heard = {name for counts in counted.values() for row in counts.values() for name in row}
    heard |= {name for counts in counted.values() for name in counts if ":" not in name}
    for (title, column), counts in counted.items():
        yield {
            "title": title,
            "column": column,
            "heard": sorted(heard),
            "rows": list(counts.items())[:_MOST_ROWS],
        }


def _cards(report: Report) -> list[dict[str, Any]]:
    """The worst clips and a few of the best, for as long as there is room."""
    ranked = list(enumerate(worst_first(report.columns[0].clips), 1))
    cards, room = [], MOST_MEDIA_BYTES
    for rank, clip in ranked[:WORST_CLIPS] + ranked[WORST_CLIPS:][-BEST_CLIPS:]:
        players = [_player(*version) for version in _versions(report, clip)]
        room -= sum(len(player["audio"]) + len(player["picture"]) for player in players)
        if room < 0:
            break
        cards.append({"rank": rank, "take": clip.take, "players": players})
    return cards


def _versions(report: Report, clip: Scored) -> Iterator[tuple[str, str, Scored | None]]:
    """The clip, the other system's, the real recording and its copy: each a name, a file and any scores."""
    yield report.columns[0].system.name, clip.take.file, clip
    for column in report.columns:
        if column.partners and (partner := column.partners.get(clip.take.id)):
            yield report.columns[1].system.name, partner.take.file, partner
    if recording := clip.take.recording:
        references = [(c.system.name, each) for c in report.columns[1:] for each in c.clips]
        yield "real", recording, next((each for _, each in references if each.take.file == recording), None)
        for name, each in references:
            if name == COPY and each.take.recording == recording:
                yield name, each.take.file, each


def _player(name: str, file: str, clip: Scored | None) -> dict[str, Any]:
    audio = read_clip(file)
    shown = audio[: MOST_SECONDS * SAMPLE_RATE]
    return {
        "name": name,
        "cut_to": MOST_SECONDS if len(shown) < len(audio) else None,
        "audio": base64.b64encode(encode(shown, SAMPLE_RATE, "mp3")).decode(),
        "picture": base64.b64encode(picture(shown)).decode(),
        "clip": clip,
    }
