import pytest

from sidelight.errors import InputError

TEXTS = ["Ines Okoro , left Cork", "It rained in Cork"]
ENTITIES = [("Ines Okoro", "PER"), ("Cork", "LOC"), ("Cork", "LOC")]
TAGS = ["B-PER I-PER O O B-LOC", "O O O B-LOC"]


def build_table(template, header="", separator="", comma=","):
    """Format each word with `template`, whose fields are word, tag, index and sentence."""
    return header + separator.join(
        "".join(
            template.format(word=comma if word == "," else word, tag=tag, index=index, sentence=sentence)
            for index, (word, tag) in enumerate(zip(text.split(), tags.split(), strict=True), 1)
        )
        for sentence, (text, tags) in enumerate(zip(TEXTS, TAGS, strict=True), 1)
    )


LAYOUTS = {
    "aligned": build_table("  {word:10} {tag} \n", separator="\n\n"),
    "carriage-returns": build_table("{word}\t{tag}\r", separator="\r"),
    "chunks": build_table("{word} NN I-NP {tag}\n", separator="\n"),
    "tag-first": build_table("{tag}\t{word}\n", separator="\n"),
    "numbered": build_table("{index}\t{word}\t{tag}\n"),
    "sentence-ids": build_table("{sentence}\t{word}\t{tag}\n"),
    "comments": build_table("{word} _ _ {tag}\n", "# id a\tdomain=en\n", "\n# id b\tdomain=en\n"),
    "tsv-header": build_table("{word}\t{tag}\n", "Token\tLabel\n", "\t\n"),
    "csv-title": build_table("{sentence},{word},{tag}\n,,\n", "Export,,\n\nSENTENCE_ID,WORD,TAG\n", comma='","'),
    "csv-headerless": build_table("{word},{tag}\n", separator=",\n", comma='","'),
    "csv-index": build_table("{index},{word},{tag},{sentence}\n", ",words,labels,sentence_id\n", comma='","'),
    "csv-quoted": build_table('"{word}";"{tag}"\r\n', '\ufeff"word";"ner"\r\n', "\r\n"),
    "pipes": build_table("{word}|{tag}\n", separator="\n"),
    "conllu-plus": build_table("{index}\t{word}\t_\tX\t_\t_\t0\tdep\t_\t_\t{tag}\n", separator="\n"),
    "conllu": build_table("{index}\t{word}\t_\tX\t_\t_\t0\tdep\t_\tname={tag}\n", separator="\n"),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_layouts_give_the_same_result(read_content, read_entities, name):
    assert [document.text for document in read_content(LAYOUTS[name])] == TEXTS
    assert read_entities(LAYOUTS[name]) == ENTITIES


def test_sentence_column_may_be_last_and_sparse(read_content):
    documents = read_content("Tag;Word;Sentence #\nB-PER;Ines;1\nO;NA;\nO;left;\nB-LOC;Cork;2\n")
    assert [document.text for document in documents] == ["Ines NA left", "Cork"]


def test_markers_group_sentences_into_documents(read_content):
    documents = read_content("# newdoc id = d1\na\tO\n\nCork\tB-LOC\n\n-DOCSTART-\tO\n\nb\tO\n")
    assert [(document.id, document.text, document.line) for document in documents] == [
        ("d1", "a\nCork", 2),
        (None, "b", 8),
    ]
    assert (documents[0].entities[0].start, documents[0].sentences[1].words) == (2, ["Cork"])


def test_first_of_several_tag_columns_is_read_and_reported(read_entities, caplog):
    content = "Ines B-PER O\nleft O O\nCork B-LOC B-ORG\n"
    assert read_entities(content) == [("Ines", "PER"), ("Cork", "LOC")]
    assert "reading column 2" in caplog.text
    assert read_entities(content, tag_column="-1") == read_entities(content, is_prediction=True) == [("Cork", "ORG")]


def test_file_with_only_outside_tags_is_valid(read_entities):
    assert read_entities("Ines O\nleft O\n") == []


def test_strict_decoding_drops_and_counts_ill_formed_entities(read_entities, caplog):
    content = "Ines I-PER\nleft O\nCork B-LOC\n"
    assert read_entities(content) == [("Ines", "PER"), ("Cork", "LOC")]
    assert "kept entities with an ill-formed tag sequence: 1" in caplog.text
    assert read_entities(content, strict=True) == [("Cork", "LOC")]
    assert "dropped entities with an ill-formed tag sequence: 1" in caplog.text


@pytest.mark.parametrize("tag", ["X-PER", "PER", "0", "_", "?", "B-", "B-PER|B-LOC"])
def test_unknown_tag_is_an_error(read_content, tag):
    with pytest.raises(InputError, match="line 3"):
        read_content(f"Ines\tB-PER\nleft\tO\nfor\t{tag}\nCork\tB-LOC\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Ines B-PER\nleft O B-LOC\nto O\n", "line 2: .*3 column"),
        ("word,tag\nInes,B-PER\nleft,\nto,O\n", "line 3: .*a tag in column 2"),
        ('word,tag\nInes,B-PER\nto,O\n",O\nleft,O\n",O\n', "line 4: a quoted cell"),
        ("Ines B-PER\n\nOkoro I-PER\n\nleft O\n", "an empty line follows every word"),
        ("Ines left Cork.\nIt rained all day.\n", "no column of entity tags"),
        ("Ines NNP\nleft VBD\n", "no column of entity tags"),
        ("sentence,pos,tag\n1,NNP,B-PER\n", "no column of words"),
        ("Ines 1\nleft 0\n", "the tags are numbers"),
        ("1\tInes\t_\tX\t_\t_\t0\troot\t_\t_\n", "no entity tags"),
        (" \n\n", "empty"),
    ],
)
def test_malformed_file_names_the_cause(read_content, content, message):
    with pytest.raises(InputError, match=message):
        read_content(content)


def test_label_map_names_integer_tags(read_entities):
    label_map = {"0": "O", "1": "B-PER", "2": "I-PER"}
    assert read_entities("Ines 1\nOkoro 2\nleft 0\n", label_map=label_map) == [("Ines Okoro", "PER")]


@pytest.mark.parametrize("prefix", ["I-", ""])
def test_label_map_applies_after_decoding(read_entities, caplog, prefix):
    content = f"Ines {prefix}PER\nCork {prefix}LOC\nin O\nMay {prefix}DATE\n"
    assert read_entities(content, label_map={"*": "NAME", "DATE": "O"}) == [("Ines", "NAME"), ("Cork", "NAME")]
    assert "'DATE' maps to O: 1" in caplog.text


def test_contexts_follow_the_marker(read_content):
    [document] = read_content("Cork\tB-LOC\n<EOS> B-X\nA B-X\n#city B-X\n<EOS> B-X\n<EOS> B-X\nIreland B-X\n")
    assert document.text == "Cork"
    assert [(context.text, context.line) for context in document.sentences[0].contexts] == [
        ("A #city", 3),
        ("Ireland", 7),
    ]


def test_japanese_words_are_joined_without_spaces(read_entities):
    assert read_entities("東 B-LOC\n京 M-LOC\n都 E-LOC\nへ O\n") == [("東京都", "LOC")]


def test_blank_token_is_counted_and_does_not_end_an_entity(read_content, caplog):
    [document] = read_content("San\tB-LOC\n\tI-LOC\nRemo\tI-LOC\n")
    assert (document.sentences[0].words, len(document.entities)) == (["San", "Remo"], 1)
    assert "blank tokens" in caplog.text


def test_conllu_keeps_spacing_and_skips_multiword_rows(read_content):
    rows = [
        ("1-2", "Ines's", "_"),
        ("1", "Ines", "NE=U-PER"),
        ("2", "'s", "_"),
        ("3-4", "del", "_"),
        ("3", "de", "_"),
        ("4", "el", "_"),
        ("4.1", "is", "_"),
        ("5", "Cork", "SpaceAfter=No|NE=U-LOC"),
        ("6", ".", "_"),
    ]
    lines = [f"{index}\t{word}\t_\t_\t_\t_\t_\t_\t_\t{misc}\n" for index, word, misc in rows]
    [document] = read_content("# sent_id = s1\n" + "".join(lines))
    assert (document.id, document.text) == ("s1", "Ines's de el Cork.")
    assert [entity.text for entity in document.entities] == ["Ines", "Cork"]
