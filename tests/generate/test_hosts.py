import pytest

from rook_tui.generate.model.hosts import harmless

KNOWN = "Write to ada@shop.example.com."


@pytest.mark.parametrize("host", ["hop.example.com", "shop.example.co", "shop.example"])
def test_a_part_of_a_known_hosts_name_is_another_host(host):
    assert harmless(f"Mail bo@{host} now", KNOWN) == f"Mail bo@{host}.invalid now"


def test_a_known_host_stays_in_any_case():
    assert harmless("Mail bo@Shop.Example.com.", KNOWN) == "Mail bo@Shop.Example.com."
