from enum import Enum

CHUNKS_KEY = "chunks"
WORDS_KEY = "words"
INCORRECT_SPANS_KEY = "incorrect_spans"
# In a reference Doc's user_data: the only labels that it was annotated for.
COMPLETE_LABELS_KEY = "semicrf_complete_labels"


class Task(str, Enum):
    ner = "ner"
    chunk = "chunk"
    segment = "segment"

    @property
    def factory(self) -> str:
        names = {"ner": "semicrf_ner", "chunk": "semicrf_chunker", "segment": "semicrf_segmenter"}
        return names[self.value]
