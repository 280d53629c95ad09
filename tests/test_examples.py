from ci import demo


def test_the_demo_shows_each_verdict(capfd):
    assert demo.main() == 0
    first_words = [line.partition("  ")[0] for line in capfd.readouterr().out.splitlines()]
    assert [word for word in first_words if word.lower() in demo.STORIES] == ["UNSAFE", "UNPROVEN", "SAFE"]
