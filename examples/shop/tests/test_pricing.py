from shop.pricing import discounted, shipping


def test_ten_percent_off():
    assert discounted(2000, 10) == 1800


def test_shipping_at_home():
    assert shipping(2000, "NZ") == 400


def test_shipping_abroad():
    assert shipping(2000, "FR") == 1500
