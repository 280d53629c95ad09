"""Code that looks at the stack."""

import ast

_FRAME_READERS = ("locals", "eval", "exec", "_getframe", "currentframe", "f_locals", "stack", "breakpoint")


def reads_its_frame(function: ast.AST) -> bool:
    """Whether a function may see its variables by name, or its place on the stack."""
    for node in ast.walk(function):
        match node:
            case ast.Call(func=ast.Name(id="vars" | "dir"), args=[]) | ast.Attribute(attr="f_locals"):
                return True
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if name in _FRAME_READERS:
                return True
            case ast.Call(func=ast.Attribute(attr="query"), args=[ast.Constant(value=str(text)), *_]) if (
                "@" in text
            ):
                return True  # pandas reads its caller's variables
            case _:
                pass
    return False
