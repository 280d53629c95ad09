import pytest

from verifier.shadow.credentials import Credentials


@pytest.mark.parametrize(
    ("name", "value", "withheld"),
    [
        ("GH_TOKEN", "abc", True),
        ("AWS_SECRET_ACCESS_KEY", "abc", True),
        ("PGPASSWORD", "abc", True),
        ("stripe_key", "abc", True),
        ("DATABASE_URL", "postgres://app:hunter22@db/app", True),
        ("DATABASE_URL", "sqlite:///app.db", False),
        ("TOKENIZERS_PARALLELISM", "false", False),
        ("KEYBOARD", "us", False),
        ("AUTHOR", "me", False),
        ("OLDPWD", "/", False),
    ],
)
def test_what_looks_like_a_credential_is_withheld(monkeypatch, name, value, withheld):
    monkeypatch.setenv(name, value)
    assert (name not in Credentials().environment) is withheld


def test_a_value_that_is_let_through_is_still_hidden_even_in_part(monkeypatch):
    monkeypatch.setenv("SERVICE_TOKEN", "k7Jq9ZpL2mXw4RtY8vBn")
    credentials = Credentials(["SERVICE_*"])
    assert credentials.environment["SERVICE_TOKEN"] == "k7Jq9ZpL2mXw4RtY8vBn"
    assert (
        credentials.redact("'k7Jq9ZpL2mX...' != 'k7Jq9ZpL2mXw4RtY8vBn'") == "'[withheld]...' != '[withheld]'"
    )
