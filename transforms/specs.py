"""What can be asked for. The command line, plan files and the MCP tools are all made from these types."""

import keyword
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field


def _identifier(name: str) -> str:
    if not name.isidentifier() or keyword.iskeyword(name):
        raise ValueError(f"{name!r} is {'a keyword' if name.isidentifier() else 'not a Python name'}")
    return name


Name = Annotated[str, AfterValidator(_identifier)]
Address = Annotated[str, Field(min_length=1, description="A dotted name, or file:line:column.")]
Addresses = Annotated[tuple[Address, ...], Field(min_length=1)]
Range = Annotated[str, Field(description="file:line-line, or file:line:column-line:column.")]
ModuleName = Annotated[str, Field(min_length=1, description="A module's dotted name, or its file.")]
KeepOld = Annotated[bool, Field(description="Keep the old import working.")]
Imports = Annotated[tuple[str, ...], Field(description="An import statement that the new code needs.")]
Unsure = Annotated[
    Literal["decline", "include", "skip"],
    Field(description="What to do with a use whose receiver's class cannot be told."),
]


ARGUMENTS = ("target", "targets", "to", "name", "source")  # on the command line; other fields are options
_SINGULAR = {"values": "value", "parameters": "parameter", "imports": "import"}


def flag_of(field: str) -> str:
    return f"--{_SINGULAR.get(field, field).replace('_', '-')}"


class Spec(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Rename(Spec):
    """Rename a variable, parameter, function, class, member, module or package."""

    op: Literal["rename"] = "rename"
    target: Address
    to: Name
    keep_old: bool = Field(default=False, description="Packages go on exporting it under the old name.")
    mentions: bool = Field(default=False, description="Also change the bare word in comments and documents.")
    unsure: Unsure = "decline"


class Move(Spec):
    """Move definitions to a new or existing module."""

    op: Literal["move"] = "move"
    targets: Addresses
    to: ModuleName
    keep_old: KeepOld = False


class MoveModule(Spec):
    """Give a module or a package another dotted name."""

    op: Literal["move-module"] = "move-module"
    target: ModuleName
    to: ModuleName
    keep_old: KeepOld = False


class Merge(Spec):
    """Move all that modules hold into another, and delete them."""

    op: Literal["merge"] = "merge"
    targets: Addresses
    to: ModuleName
    keep_old: KeepOld = False


class Split(Spec):
    """Share out a module's definitions among other modules."""

    op: Literal["split"] = "split"
    target: ModuleName
    into: dict[str, tuple[Name, ...]] = Field(min_length=1, description="A module, and the names it gets.")
    keep_old: KeepOld = False


class ExtractFunction(Spec):
    """Make statements or an expression a function of their own."""

    op: Literal["extract-function"] = "extract-function"
    target: Range
    name: Name


class ExtractVariable(Spec):
    """Give an expression a name."""

    op: Literal["extract-variable"] = "extract-variable"
    target: Range
    name: Name


class Inline(Spec):
    """Put a function's body or a variable's value wherever it is used."""

    op: Literal["inline"] = "inline"
    target: Address
    unsure: Unsure = "decline"


class Signature(Spec):
    """Add, remove or reorder parameters, and update every call."""

    op: Literal["signature"] = "signature"
    target: Address
    add: tuple[str, ...] = Field(
        default=(), description="`log: bool = False`; with `*, ` in front, keyword-only."
    )
    values: dict[str, str] = Field(
        default={},
        description="What existing calls pass, by NAME or NAME@GLOB. The last match wins; empty is nothing.",
    )
    remove: tuple[Name, ...] = Field(default=(), description="A parameter that the body does not use.")
    order: tuple[Name, ...] = Field(
        default=(), description="These parameters change places, to stand in this order."
    )
    imports: Imports = ()
    unsure: Unsure = "decline"


class ParameterObject(Spec):
    """Gather parameters in a new dataclass."""

    op: Literal["parameter-object"] = "parameter-object"
    target: Address
    name: Name
    parameters: tuple[Name, ...] = Field(default=(), description="Those to gather; by default, all.")
    argument: Name = Field(default="params", description="The parameter that takes their place.")
    unsure: Unsure = "decline"


class Group(Spec):
    """Make a module's functions the static methods of a new class."""

    op: Literal["group"] = "group"
    targets: Addresses
    name: Name


class ToFunction(Spec):
    """Turn a method into a function of its module."""

    op: Literal["to-function"] = "to-function"
    target: Address
    unsure: Unsure = "decline"


class Flatten(Spec):
    """Turn a function's nested conditions into guard clauses."""

    op: Literal["flatten"] = "flatten"
    target: Address


class Remove(Spec):
    """Remove a definition that nothing uses."""

    op: Literal["remove"] = "remove"
    target: Address
    unsure: Unsure = "decline"


class Clean(Spec):
    """Remove unused imports, sort the rest and apply ruff's safe fixes."""

    op: Literal["clean"] = "clean"
    targets: Annotated[tuple[str, ...], Field(min_length=1, description="Modules, files or folders.")]
    only: tuple[Name, ...] = Field(
        default=(), description="Do no more than remove this import, if it is unused."
    )


class Consolidate(Spec):
    """Replace copies of some code by one helper, which takes their differences as parameters."""

    op: Literal["consolidate"] = "consolidate"
    targets: Annotated[tuple[str, ...], Field(min_length=2, description="Functions, or ranges of lines.")]
    name: Name
    module: str = Field(default="", description="Where the helper goes; by default, beside a copy.")


class ReplaceBody(Spec):
    """Give a function another body."""

    op: Literal["replace-body"] = "replace-body"
    target: Address
    source: str = Field(description="The new body.")
    imports: Imports = ()


AnySpec = (
    Rename
    | Move
    | MoveModule
    | Merge
    | Split
    | ExtractFunction
    | ExtractVariable
    | Inline
    | Signature
    | ParameterObject
    | Group
    | ToFunction
    | Flatten
    | Remove
    | Clean
    | Consolidate
    | ReplaceBody
)
Step = Annotated[AnySpec, Field(discriminator="op")]
