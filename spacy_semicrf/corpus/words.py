"""Segmented text, as in the SIGHAN bakeoffs: a sentence or paragraph a line, its words spaced."""

from sys import intern

from .blocks import marks_document, numbered_lines
from .records import Document
from .sentences import Sentence, to_documents
from .source import Source


def read_words(source: Source) -> list[Document]:
    lines, starts_document = [], False
    for number, line in numbered_lines(source):
        if marks_document(line):
            starts_document = True
        elif words := line.split():
            lines.append(Sentence([number], list(map(intern, words)), starts_document))
            starts_document = False
    source.findings.append("Read lines of words with spaces between them.")
    documents = to_documents(source, lines)
    for document in documents:
        document.has_all_sentence_starts = False
    return documents
