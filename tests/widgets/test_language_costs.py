from minibpe.widgets import language_costs


def test_one_bad_name_leaves_the_other_rows():
    text = language_costs("Mandarin; Klingon; Irish").picture.text
    assert "No translation is named 'Klingon'" in text
    assert "Chinese, Mandarin (Simplified), GPT-4o: " in text and "Gaelic, Irish, GPT-2: " in text


def test_only_whole_copies_fit():
    widget = language_costs("Hindi")
    assert widget.set(shown=["GPT-4"], context=8192).text == (
        "Hindi, GPT-4: 8,310 tokens, premium 5.45×, 1,000 copies cost $20.77, does not fit"
    )
    assert widget.set(context=8310).text.endswith("fits once")
    assert widget.set(context=32_768).text.endswith("fits 3 times")


def test_an_incomplete_translation_gets_no_price():
    text = language_costs("Nyamwezi").picture.text
    assert "missing or cut short" in text and "premium" not in text and "$" not in text


def test_a_name_stays_text():
    assert "<script>" not in language_costs("<script>").picture.html
