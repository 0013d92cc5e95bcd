from sidelight.retrieval.indexing import build_index


def test_an_edited_gazetteer_is_loaded_and_an_invalid_one_is_not(start_server, wait_until, tmp_path):
    path = tmp_path / "names.tsv"
    path.write_text("rained\tWEATHER\tW1\tforced\n")
    client = start_server(gazetteer=[path])

    def get_links(retrieval=True):
        reply = client.post("/tag", json={"texts": ["It rained today."], "retrieval": retrieval}).json()
        return [(entity["text"], entity["label"], entity["kb_id"]) for entity in reply["documents"][0]["entities"]]

    assert get_links() == [("rained", "WEATHER", "W1")]
    path.write_text("today\tDATE\tD1\tforced\n")
    wait_until(lambda: client.get("/health").json()["reload_count"])
    assert get_links() == get_links(retrieval=False) == [("today", "DATE", "D1")]
    for damage_file in (lambda: path.write_text("today\tDATE\tD2\tunknown-mode\n"), path.unlink):
        damage_file()
        wait_until(lambda: client.get("/health").json()["is_stale"])
        assert get_links() == [("today", "DATE", "D1")]
        path.write_text("today\tDATE\tD1\tforced\n")
        wait_until(lambda: not client.get("/health").json()["is_stale"])


def test_an_appended_index_is_loaded(start_server, wait_until, tmp_path):
    (tmp_path / "first.txt").write_text("Nothing of note happened\n")
    (tmp_path / "second.txt").write_text("Zorvath is a singer from the north\n")
    build_index([tmp_path / "first.txt"], tmp_path / "index", retrieval="bm25")
    client = start_server(corpus=[tmp_path / "index"], include_contexts=True)

    def has_new_passage():
        return "north" in client.post("/tag", json={"texts": ["Zorvath swam."], "include_contexts": True}).text

    assert not has_new_passage()
    build_index([tmp_path / "second.txt"], tmp_path / "index", append=True)
    wait_until(has_new_passage)
