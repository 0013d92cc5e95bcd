import json

import pytest

from sidelight.formats import ReadOptions, read_documents


@pytest.fixture
def read_content(tmp_path):
    """Return a function that writes text, bytes or a list of JSON Lines records to a file and reads its documents."""

    def read(content, **options):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path = tmp_path / "input"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_documents(path, ReadOptions(**options)))

    return read


@pytest.fixture
def read_entities(read_content):
    """Return a function like `read_content` that returns the text and label of each entity."""

    def read(content, **options):
        documents = read_content(content, **options)
        return [(entity.text, entity.label) for document in documents for entity in document.entities]

    return read
