"""Writes docs/python.md from the docstrings of `Project` and `Model`. Run it after editing one.

A docstring has prose, `:param name:` and `:returns:` fields, and a doctest. A class's fields
describe the arguments that its methods share.
"""

import ast
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "python.md"
API = ROOT / "src" / "askless" / "api"
FIELD = re.compile(r"^:(?:param )?(\w+): (.*(?:\n    .*)*)", re.MULTILINE)
OWNERS = {"Project": "project", "Model": "model", "Segmenter": "segmenter"}
# Each section has the members of the class in one file, in the order of the source.
SECTIONS = {
    "Starting, serving and closing": "project",
    "Asking and answering": "answering",
    "The project's state": "state",
    "Changing the data": "data",
    "Predicting": "predicting",
    "Looking at items": "looking",
    "Accuracy, counts and hits": "trust",
    "Writing files": "writing",
    "A saved model": "model",
    "A segmenter": "segmenter",
}
OPENING = """\
<!-- scripts/reference.py writes this page from the docstrings. Edit those, and run it again. -->

# Python reference

This page lists every public method of `Project`, `Model` and `Segmenter`. Most programs need only
three: `ask` chooses items, `tell` saves your answers, and `predict` labels the rest.

Each example starts afresh from this project of eight cells, whose ids are their row numbers:

{Project}

The types of the dicts that methods give are in `askless.results`. A saved `Model` is a fitted
scikit-learn classifier, which can be pickled. Its examples also need these lines:

{Model}

Those for a segmenter start from these:

{Segmenter}

Where an example reads `"plate"`, that is the folder of images which `askless examples` writes.

A label is a text, a whole number or a boolean, and a `3` in a file is the same as Python's `3`.
Bad input raises `askless.AsklessError`. The same seed and the same calls give the same questions.
Python, the command line and the page can all use one saved project at the same time."""


@dataclass
class Docstring:
    prose: str
    fields: dict[str, str]
    example: str

    @classmethod
    def of(cls, node: ast.ClassDef | ast.FunctionDef) -> Self:
        text = ast.get_docstring(node) or ""
        fields = {name: " ".join(words.split()) for name, words in FIELD.findall(text)}
        prose, prompt, example = FIELD.sub("", text).partition(">>>")
        return cls(prose.strip(), fields, (prompt + example).strip())


@dataclass
class Member:
    owner: str
    node: ast.FunctionDef
    doc: Docstring
    shared: dict[str, str]

    @property
    def name(self) -> str:
        return f"{self.owner}.{self.node.name}"

    @property
    def title(self) -> str:
        return self.name.removesuffix(".__init__")

    @property
    def is_property(self) -> bool:
        return "property" in map(ast.unparse, self.node.decorator_list)

    @property
    def has_result(self) -> bool:
        """A property's prose is about its value already."""
        returns = ast.unparse(self.node.returns) if self.node.returns else None
        return not self.is_property and returns != "None"

    @property
    def arguments(self) -> dict[str, str | None]:
        """What is said of each, in the signature's order."""
        own = self.node.args
        every = [*own.posonlyargs, *own.args, own.vararg, *own.kwonlyargs, own.kwarg]
        described = self.shared | self.doc.fields
        return {each.arg: described.get(each.arg) for each in every[1:] if each}

    def signature(self) -> str:
        """Without the types, which the table of arguments gives in words."""
        for each in ast.walk(self.node.args):
            if isinstance(each, ast.arg):
                each.annotation = None
        listed = re.sub(r"^(self|cls)(, /)?(, )?", "", ast.unparse(self.node.args))
        return f"{self.title}({listed})"

    def markdown(self) -> str:
        lead = "*Property.* " if self.is_property else f"`{self.signature()}`\n\n"
        parts = [f"### {self.title}", lead + self.doc.prose]
        if rows := [f"| `{name}` | {words} |" for name, words in self.arguments.items()]:
            parts.append("\n".join(["| Argument | Meaning |", "|---|---|", *rows]))
        if self.has_result:
            parts.append(f"**Returns:** {self.doc.fields.get('returns')}")
        return with_links("\n\n".join([*parts, fenced(self.doc.example)]))


def class_in(file: str) -> ast.ClassDef:
    module = ast.parse((API / f"{file}.py").read_text("utf-8"))
    return next(node for node in module.body if isinstance(node, ast.ClassDef))


def members_in(file: str) -> list[Member]:
    owner = next((name for name, own in OWNERS.items() if own == file), "Project")
    shared = Docstring.of(class_in(OWNERS[owner])).fields
    members: dict[str, Member] = {}  # A property's setter repeats its name.
    for node in class_in(file).body:
        if isinstance(node, ast.FunctionDef):
            member = Member(owner, node, Docstring.of(node), shared)
            if not node.name.startswith("_") or member.name in (
                "Project.__init__",
                "Segmenter.__init__",
            ):
                members.setdefault(node.name, member)
    return list(members.values())


def public_members() -> list[Member]:
    return [member for file in SECTIONS.values() for member in members_in(file)]


def fenced(example: str) -> str:
    return f"```pycon\n{example}\n```"


def with_links(text: str) -> str:
    def link(found: re.Match[str]) -> str:
        title = (ROOT / found[0]).read_text("utf-8").partition("\n")[0].removeprefix("# ")
        return f"[{title}]({found[1]})"

    return re.sub(r"docs/([\w-]+\.md)", link, text)


def page() -> str:
    sections = {title: members_in(file) for title, file in SECTIONS.items()}
    index, body = ["| Topic | Methods and properties |", "|---|---|"], []
    for title, members in sections.items():
        links = (
            f"[`{each.title.removeprefix('Project.')}`](#{each.title.replace('.', '').lower()})"
            for each in members
        )
        index.append(f"| {title} | {', '.join(links)} |")
        body += [f"## {title}", *(each.markdown() for each in members)]
    set_ups = {name: fenced(Docstring.of(class_in(file)).example) for name, file in OWNERS.items()}
    return "\n\n".join([OPENING.format_map(set_ups), "\n".join(index), *body]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
