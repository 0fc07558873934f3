from enum import Enum

CHUNKS_KEY = "chunks"


class Task(str, Enum):
    ner = "ner"
    chunk = "chunk"

    @property
    def factory(self) -> str:
        return {"ner": "semicrf_ner", "chunk": "semicrf_chunker"}[self.value]
