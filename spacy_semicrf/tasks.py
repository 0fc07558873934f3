from enum import Enum

CHUNKS_KEY = "chunks"
WORDS_KEY = "words"


class Task(str, Enum):
    ner = "ner"
    chunk = "chunk"
    segment = "segment"

    @property
    def factory(self) -> str:
        names = {"ner": "semicrf_ner", "chunk": "semicrf_chunker", "segment": "semicrf_segmenter"}
        return names[self.value]
