"""CoNLL column files: a token a line, and a blank line after each sentence."""

import re
from array import array
from itertools import chain
from sys import intern

from ..tasks import Task
from .blocks import Block, read_blocks
from .layout import Layout, find_layout, split_cells
from .records import Document
from .sentences import Sentence, decode_spans, to_documents
from .source import Place, Source
from .tags import parse_tag, parse_word_tag

_COMMENT = re.compile(r"#(?:[\s#]|$|\w+\s*=)")
_NAMED_VALUE = re.compile(r"#\s*\w[\w. ]*=")
_TAG_HEADING = re.compile(r"(?i)(?:(?:ner?|entity|chunk|bio|iob2?|gold)[ _-]?)?(?:tags?|labels?|)")
_TOKEN_HEADING = re.compile(r"(?i)(?:word|token|form|text|char|character)s?")
# Spreadsheets quote a cell that holds a comma or a quotation mark.
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")+)"')


def read_columns(source: Source, first_lines: list[str]) -> list[Document]:
    reader = _RowReader(source, find_layout(source, first_lines))
    layout = reader.layout
    sentences = reader.read_sentences()
    if layout.tag is None:
        found = f"words from column {layout.token + 1}"
    else:
        scheme = decode_spans(source, sentences)
        tags, tokens = scheme.value, "tokens"
        if source.options.task is Task.segment:
            tags, tokens = "word boundary", "characters"
            for sentence in sentences:
                _join_characters(sentence)
            sentences = [sentence for sentence in sentences if sentence.words]
        found = f"{tags} tags from column {layout.tag + 1} and {tokens} from column "
        found += str(layout.token + 1)
    source.findings.append(f"Read a column file: {found}.")
    if layout.pos is not None:
        source.findings.append(f"Kept parts of speech from column {layout.pos + 1} as token.tag_.")
    return to_documents(source, sentences)


class _RowReader:
    def __init__(self, source: Source, layout: Layout) -> None:
        self.source = source
        self.layout = layout
        self.parse = parse_word_tag if source.options.task is Task.segment else parse_tag

    def read_sentences(self) -> list[Sentence]:
        blocks = read_blocks(self.source, self._is_comment)
        first = next(blocks, Block())
        if first.rows and self._is_header(first.rows[0][1]):
            self.source.note_repair(Place(first.rows.pop(0)[0]), "Header rows skipped")
        return [self._read_sentence(block) for block in chain([first], blocks) if block.rows]

    def _is_comment(self, line: str) -> bool:
        if not _COMMENT.match(line):
            return False
        cells = split_cells(line, self.layout.width)
        if len(cells) != self.layout.width:
            return True
        if self.layout.tag is None:
            return self.layout.token > 0 or bool(_NAMED_VALUE.match(line))
        return not self.parse(cells[self.layout.tag])

    def _is_header(self, line: str) -> bool:
        width, token, tag, _ = self.layout
        cells = split_cells(line, width)
        if len(cells) != width:
            return False
        if tag is None:
            return bool(_TOKEN_HEADING.fullmatch(cells[token])) and not any(map(parse_tag, cells))
        return bool(_TAG_HEADING.fullmatch(cells[tag]))

    def _read_sentence(self, block: Block) -> Sentence:
        width, token, tag, pos = self.layout
        sentence = Sentence(array("I"), [], block.starts_document, text=block.text)
        for number, line in block.rows:
            cells = split_cells(line, width)
            if len(cells) != width:
                raise self.source.error(
                    Place(number),
                    f"{line[:60]!r} has {len(cells)} columns, and other lines have {width}. "
                    "Complete or remove the line; put tabs between columns if tokens hold spaces.",
                )
            if tag is not None:
                parsed = self.parse(cells[tag])
                if not parsed:
                    raise self._not_a_tag(number, cells[tag], tag)
                sentence.tags.append(parsed)
            if not cells[token]:
                raise self.source.error(
                    Place(number), "the tag has no token. Add it, or remove the line."
                )
            sentence.lines.append(number)
            sentence.words.append(intern(_unquote(cells[token])))
            if pos is not None:
                sentence.pos.append(intern(_unquote(cells[pos])))
        return sentence

    def _not_a_tag(self, line: int, cell: str, column: int) -> ValueError:
        wanted = "O, or a prefix and a label as in B-PER"
        if self.source.options.task is Task.segment:
            wanted = "B, M, E or S"
        return self.source.error(
            Place(line),
            f"{cell[:60]!r} in column {column + 1} is not a tag. Write {wanted}; "
            "or name another column with --tag-column.",
        )


def _join_characters(sentence: Sentence) -> None:
    characters = sentence.words
    written = {span: "".join(characters[span.start : span.end]) for span in sentence.spans}
    spans = [span for span, word in written.items() if word.strip()]
    sentence.words = [intern(written[span].strip()) for span in spans]
    if sentence.text is None and any(map(str.isspace, characters)):
        sentence.text, sentence.has_tagged_spaces = "".join(characters), True
    sentence.pos = sentence.pos and [sentence.pos[span.start] for span in spans]
    sentence.spans = []


def _unquote(cell: str) -> str:
    match = _QUOTED_CELL.fullmatch(cell) if cell.startswith('"') else None
    if match and ('"' in match[1] or "," in match[1]):
        return match[1].replace('""', '"')
    return cell
