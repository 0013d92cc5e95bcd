from sidelight.cli.score_tables import print_evaluation
from sidelight.document import Document, Entity
from sidelight.evaluation import Evaluation, LinkScores
from sidelight.evaluation.error_analysis import find_errors
from sidelight.metrics import score_documents


def test_gold_is_read_before_the_model_is_loaded(run_command, tmp_path):
    result = run_command("evaluate", tmp_path / "absent-model", tmp_path / "absent.conll")
    assert result.returncode == 2
    assert "absent.conll" in result.stderr


def test_report_lists_errors_with_escaped_text(capsys):
    gold = Document("[red]\x1b Ann", (Entity(7, 10, "Ann", "PER"),), source="gold.jsonl", line=7)
    predicted = Document(gold.text)
    scores = score_documents([gold], [predicted])
    errors = tuple(find_errors(gold, predicted))
    print_evaluation(Evaluation(scores, errors, scores, scores, linking=LinkScores(5, 4, 3)), include_errors=True)
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "missed gold.jsonl, line 7 Ann (PER) - [red]\\x1b Ann" in lines
    assert "unseen 0.00 0.00 0.00 1 0 0" in lines
    assert lines[-1].startswith("Linking accuracy: 75.00")
