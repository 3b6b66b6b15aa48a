"""Templates, which escape everything that they are given."""

from jinja2 import Environment, PackageLoader, Template

from askless.report.figures import as_address


def template(name: str) -> Template:
    pages = Environment(loader=PackageLoader("askless.report", ""), autoescape=True)
    pages.filters["address"] = as_address
    return pages.get_template(name)
