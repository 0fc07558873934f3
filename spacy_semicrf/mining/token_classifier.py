"""A Hugging Face token classifier as a teacher."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import spacy
import torch
from spacy.tokens import Doc
from thinc.api import get_torch_default_device

from ..architectures.wordpieces import PlainSplitter, Windows
from ..components.predictor import Candidate
from ..components.writers import EntityWriter, GroupWriter, Writer
from ..corpus.records import CorpusError
from ..decoding.decoder import Found
from ..languages import default_tokenizer
from ..nn.int8 import has_int8
from ..nn.precision import mixed_precision
from ..nn.pretrained import in_int8, most_pieces, of_like_length
from .hub import is_token_classifier, read_config
from .tag_spans import TagScheme

_WINDOW, _OVERLAP = 256, 32


class TokenClassifier:
    """Tags the tokens of the language's default tokenizer, each by its first wordpiece. It writes
    entities, or the span group of `spans_key`. Long texts are read in overlapping windows."""

    def __init__(self, name: str, lang: str, spans_key: str | None) -> None:
        config = read_config(name)
        if not is_token_classifier(config):
            message = "it is no token classifier. To fine-tune it, name it as --teacher of `fit`."
            raise CorpusError(Path(name), None, message)
        from transformers import AutoModelForTokenClassification, AutoTokenizer

        try:
            tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            model = AutoModelForTokenClassification.from_pretrained(name, trust_remote_code=False)
        except (OSError, ValueError) as error:
            message = f"it does not load ({error}). Name another token classifier."
            raise CorpusError(Path(name), None, message) from None
        self._model = model.float().eval().to(get_torch_default_device())
        self._splitter = PlainSplitter(tokenizer.backend_tokenizer.to_str())
        self._window = min(_WINDOW, most_pieces(model.base_model))
        if model.device.type == "cpu" and has_int8():
            sample = self._splitter.sample(self._window)
            encoder = in_int8(model.base_model, sample, mixed_precision=True)
            setattr(model, model.base_model_prefix, encoder)
        self._scheme = TagScheme([config.id2label[i] for i in range(config.num_labels)])
        self.labels = self._scheme.labels
        self._writer: Writer = EntityWriter(name, self.labels, overwrite=True)
        if spans_key:
            self._writer = GroupWriter(name, self.labels, spans_key)
        self.nlp = spacy.blank(lang, config={"nlp": {"tokenizer": default_tokenizer(lang)}})

    def annotate(self, texts: list[str], least: float) -> Iterator[tuple[Doc, list[Candidate]]]:
        """Each text's Doc, and its spans whose probability is `least` or more."""
        docs = list(self.nlp.pipe(texts))
        words = [[token.text for token in doc] for doc in docs]
        by_doc = self._splitter.windows(words, self._window, min(_OVERLAP, self._window // 4))
        by_window = iter(self._classify([ids for windows in by_doc for ids in windows.ids]))
        for doc, windows in zip(docs, by_doc, strict=True):
            tags = _of_first_pieces(np.stack([next(by_window) for _ in windows.ids]), windows)
            places = windows.pieces_per_token.nonzero()[0]  # Whitespace has no pieces.
            self._writer.write(doc, _among_tokens(self._scheme.best(tags, least), places))
            spans, probabilities = _among_tokens(self._scheme.spans(tags, least), places)
            candidates = []
            for (start, end, label), share in zip(spans.tolist(), probabilities, strict=True):
                span, name = doc[start:end], self.labels[label - 1]
                candidates.append(Candidate(span.start_char, span.end_char, name, span.text, share))
            yield doc, candidates

    def _classify(self, windows: list[np.ndarray]) -> list[np.ndarray]:
        """For each window of pieces, [pieces, tags] probabilities."""
        lengths, device = np.array(list(map(len, windows))), self._model.device
        mask = np.arange(self._window) < lengths[:, None]
        ids = np.full(mask.shape, self._model.config.pad_token_id or 0)
        ids[mask] = np.concatenate(windows)
        found: dict[int, np.ndarray] = {}
        for rows, size in of_like_length(lengths, self._window):
            pieces, shown = (torch.as_tensor(x[rows, :size], device=device) for x in (ids, mask))
            with torch.inference_mode(), mixed_precision(device, enabled=True):
                logits = self._model(input_ids=pieces, attention_mask=shown).logits
            found.update(zip(rows, logits.float().softmax(-1).cpu().numpy(), strict=True))
        return [found[row][:length] for row, length in enumerate(lengths)]


def _of_first_pieces(by_window: np.ndarray, windows: Windows) -> np.ndarray:
    counts = windows.pieces_per_token
    firsts = (counts.cumsum() - counts)[counts > 0]
    return np.asarray(by_window[windows.rows[firsts], windows.columns[firsts]])


def _among_tokens(found: Found, places: np.ndarray) -> Found:
    starts, ends, labels = found.spans.T
    return Found(np.stack([places[starts], places[ends - 1] + 1, labels], 1), found.probabilities)
