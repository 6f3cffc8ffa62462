"""Writes the figures that bench/run saved under results/ into docs/performance.md, a column for each card."""
import json
from typing import Any

from measuring import ROOT

MARKER = "<!-- From here on, this page is written by bench/publish.py. -->\n"


def table_text(title: str, figures_by_card: dict[str, list[dict[str, Any]]]) -> str:
    def row(cells: list[str]) -> str:
        return "| " + " | ".join(cells) + " |\n"

    def measured(figure: dict[str, Any]) -> str:
        return f"**{figure['measured']}, missed**" if figure["met"] is False else str(figure["measured"])

    section, subject = title.split(": ", 1)
    text = (
        f"### {subject} (`--only {section}`)\n\n"
        + row(["Figure", *figures_by_card, "Target", "Aim"])
        + row(["---"] * (len(figures_by_card) + 3))
    )
    for alike in zip(*figures_by_card.values(), strict=True):
        targets = " / ".join(dict.fromkeys(figure["target"] for figure in alike))
        text += row([alike[0]["name"], *map(measured, alike), targets, alike[0]["aim"]])
    return text


def main() -> None:
    records = {
        path.name.split("-")[0].upper(): json.loads(path.read_text(encoding="utf-8"))
        for path in sorted(ROOT.glob("results/*-figures.json"))
    }
    parts = ["".join(f"- {name}: {record['card']}, {record['setting']}.\n" for name, record in records.items())]
    for title in next(iter(records.values()))["sections"]:
        parts.append(table_text(title, {name: record["sections"][title] for name, record in records.items()}))
    page = ROOT / "docs" / "performance.md"
    page.write_text(page.read_text(encoding="utf-8").split(MARKER)[0] + "\n".join([MARKER, *parts]), encoding="utf-8")


if __name__ == "__main__":
    main()
