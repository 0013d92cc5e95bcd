from sidelight import load_tagger


def test_trained_model_finds_entities_after_reloading(trained_model_directory):
    (document,) = load_tagger(trained_model_directory).tag_texts(["Ines left Cork. Maria Lopez lives in La Paz."])
    assert [(entity.text, entity.label) for entity in document.entities] == [
        ("Ines", "PER"),
        ("Cork", "LOC"),
        ("Maria Lopez", "PER"),
        ("La Paz", "LOC"),
    ]
