import json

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


def test_json_equals_score_of_the_tagged_file(run_command, trained_model_directory, data_directory, tmp_path):
    gold_path, predicted_path = data_directory / "dev.conll", tmp_path / "predicted.jsonl"
    assert run_command("tag", trained_model_directory, gold_path, "--output", predicted_path).returncode == 0
    expected = json.loads(run_command("score", gold_path, predicted_path, "--json").stdout)
    result = run_command("evaluate", trained_model_directory, gold_path, "--json")
    scores = json.loads(result.stdout)
    assert {key: scores[key] for key in expected} == expected
    assert scores["seen"]["gold"] + scores["unseen"]["gold"] == scores["micro"]["gold"]
    assert "have duplicates in the training data" in result.stderr


def test_label_map_resolves_the_warning(run_command, trained_model_directory, tmp_path):
    gold_path = tmp_path / "gold.conll"
    gold_path.write_text("Omar B-person\nswam O\n. O\n")
    result = run_command("evaluate", trained_model_directory, gold_path, "--errors")
    assert "--label-map" in result.stderr
    assert f"{gold_path}, line 1" in result.stdout
    result = run_command("evaluate", trained_model_directory, gold_path, "--label-map", "person=PER", "--json")
    assert "--label-map" not in result.stderr
    assert json.loads(result.stdout)["micro"]["f1"] == 1


def test_linking_accuracy_with_a_gazetteer(run_command, trained_model_directory, tmp_path):
    entities = [
        {"start": 0, "end": 4, "label": "PER", "kb_id": "P1"},
        {"start": 10, "end": 14, "label": "LOC", "kb_id": "Q585"},
    ]
    gold_path, gazetteer_path = tmp_path / "gold.jsonl", tmp_path / "names.tsv"
    gold_path.write_text(json.dumps({"text": "Omar left Oslo .", "entities": entities}))
    gazetteer_path.write_text("Omar\tPER\tP2\nOslo\tLOC\tQ585\n")
    result = run_command("evaluate", trained_model_directory, gold_path, "--gazetteer", gazetteer_path, "--json")
    assert json.loads(result.stdout)["linking"]["accuracy"] == 0.5
