import pytest

from rook_tui.explore.credentials import without_credentials
from rook_tui.text.secrets import is_secret_value


@pytest.mark.parametrize("prefix", ["sk-", "ghp_", "github_pat_", "glpat-", "xoxb-", "hf_", "lsv2_", "gsk_", "AIza"])
def test_a_key_is_known_both_as_a_value_and_in_source(prefix):
    key = prefix + "a1" * 16
    assert (is_secret_value(key), without_credentials(f'call("{key}")')) == (True, 'call("[credential]")')


def test_a_name_that_begins_like_a_key_is_not_one():
    assert not any(map(is_secret_value, ["npm_config_registry_address", "ASIA-PACIFIC-SOUTHEAST"]))
    assert without_credentials("hf_hub_download_with_retries()") == "hf_hub_download_with_retries()"
