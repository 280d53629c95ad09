"""Prices, in cents."""


def discounted(total, percent):
    return total - total * percent // 100


def shipping(total, country):
    if country == "NZ":
        return 400
    return 1500
