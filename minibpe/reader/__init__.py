"""The one reader of learners' files: text, tables, JSON, workbooks, gzip and folders."""

from minibpe.reader.options import Options, ReadingNote
from minibpe.reader.sources import check_upload_size, read_documents, read_text, read_upload

__all__ = [
    "Options",
    "ReadingNote",
    "check_upload_size",
    "read_documents",
    "read_text",
    "read_upload",
]
