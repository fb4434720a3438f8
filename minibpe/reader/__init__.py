"""The one reader of learners' files: text, tables, JSON, workbooks, gzip and folders."""

from minibpe.reader.options import Options, ReadingNote
from minibpe.reader.sources import (
    check_upload_size,
    documents_at,
    read_documents,
    read_text,
    read_upload,
    text_at,
    would_read,
)

__all__ = [
    "Options",
    "ReadingNote",
    "check_upload_size",
    "documents_at",
    "read_documents",
    "read_text",
    "read_upload",
    "text_at",
    "would_read",
]
