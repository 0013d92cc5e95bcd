import re


def test_retrieval_explains_names_that_training_never_saw(run_command):
    output = run_command("demo").stdout
    plain_f1, retrieved_f1 = map(int, re.search(r"(\d+) without retrieval, (\d+) with it", output).groups())
    assert retrieved_f1 >= 80
    assert plain_f1 < retrieved_f1
