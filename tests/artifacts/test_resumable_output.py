import pytest

from sidelight.artifacts.resumable_output import open_resumable_output
from sidelight.errors import SidelightError

SIGNATURE = {"--threshold": "0.5"}


@pytest.fixture
def interrupted_output(tmp_path):
    with open_resumable_output(tmp_path / "out", SIGNATURE, resume=False) as output:
        output.append_records(b"one\n", 1, "digest")
    assert not output.path.exists()
    return output


def test_resume_discards_bytes_after_the_checkpoint(interrupted_output, tmp_path):
    (interrupted_output.directory / "output").write_bytes(b"one\ntw")
    with open_resumable_output(interrupted_output.path, SIGNATURE, resume=True) as output:
        assert output.checkpoint.record_count == 1
        output.append_records(b"two\n", 1, "digest")
        output.publish_output(b"end")
    assert output.path.read_bytes() == b"one\ntwo\nend"
    assert list(tmp_path.iterdir()) == [output.path]


def test_restart_discards_the_checkpoint(interrupted_output, caplog):
    with open_resumable_output(interrupted_output.path, {}, resume=False) as output:
        output.publish_output(b"new")
    assert output.path.read_bytes() == b"new"
    assert "--resume" in caplog.text


def test_changed_signature_is_rejected_and_progress_is_kept(interrupted_output):
    context = open_resumable_output(interrupted_output.path, {"--threshold": "0.9"}, resume=True)
    with pytest.raises(SidelightError, match="changed .* --threshold"), context:
        pass
    assert interrupted_output.has_checkpoint


@pytest.mark.parametrize("name", ["output", "checkpoint.json"])
def test_truncated_state_is_rejected(interrupted_output, name):
    (interrupted_output.directory / name).write_bytes(b"{")
    context = open_resumable_output(interrupted_output.path, SIGNATURE, resume=True)
    with pytest.raises(SidelightError, match="corrupt"), context:
        pass


def test_second_writer_is_rejected(tmp_path):
    first, second = (open_resumable_output(tmp_path / "out", SIGNATURE, resume=False) for _ in range(2))
    with first, pytest.raises(SidelightError, match="Another process"), second:
        pass
