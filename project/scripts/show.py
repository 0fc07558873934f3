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
    doc = nlp(text or SENTENCES[str(nlp.lang)])
    print(doc.text)
    for spans in (doc.ents, *doc.spans.values()):
        for span in spans:
            print(f"  {span._.semicrf_score:.2f}  {span.label_:<8}{span.text}")


if __name__ == "__main__":
    typer.run(show)
