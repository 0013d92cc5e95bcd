from sidelight.word_cache import cache_short_words


def test_only_short_words_are_kept():
    lengths = []
    count_characters = cache_short_words(lambda word: lengths.append(len(word)) or len(word))
    assert [count_characters(word) for word in ["short", "x" * 1000] * 2] == [5, 1000, 5, 1000]
    assert lengths == [5, 1000, 1000]
