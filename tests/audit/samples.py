TOTAL = """\
def {name}({items}):
    {result} = []
    for item in {items}:
        if item.count > {limit} and not item.is_free:
            {result}.append(round(item.price * item.count, 2))
        elif item.count < 0:
            raise ValueError(item.name.upper())
    {result}.sort(key=abs, reverse=True)
    return sum({result}[:10]) / max(len({result}), 1)
"""


def total(name, items="items", result="result", limit=0):
    return TOTAL.format(name=name, items=items, result=result, limit=limit)
