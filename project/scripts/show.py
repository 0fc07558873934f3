"""Print what a trained pipeline finds in a sentence."""

from pathlib import Path

import spacy
import typer

SENTENCES = {
    "en": "Marie Curie left Warsaw for Paris, where she studied at the Sorbonne.",
    "zh": "鲁迅生于绍兴，后来在北京大学任教。",
}


def show(model: Path, text: str = "") -> None:
    nlp = spacy.load(model)
    if not (text := text or SENTENCES.get(str(nlp.lang), "")):
        raise typer.BadParameter(f"Give a sentence in the language {nlp.lang!r} with --text.")
    doc = nlp(text)
    print(doc.text)
    for spans in (doc.ents, *doc.spans.values()):
        for span in spans:
            score = "" if span._.semicrf_score is None else f"{span._.semicrf_score:.2f}"
            print(f"{score:>6}  {span.label_:<8}{span.text}")


if __name__ == "__main__":
    typer.run(show)
