"""The options that several commands share."""

from typing import Annotated

import typer


def option(text: str, *names: str, metavar: str = "") -> object:
    """Without a metavar, help would show `<bool>` as if a flag took a value."""
    return typer.Option(*names, help=text, metavar=metavar, show_default=False)


Folder = Annotated[str | None, option("The catalog's folder.", "-C", "--catalog", metavar="DIR")]
AsJson = Annotated[bool, option("Print JSON.", "--json")]
Staged = Annotated[bool, option("Use what git has staged, not the working tree.", "--staged")]
Index = Annotated[str | None, option("Use an index alone, without its files.", metavar="FILE")]
Tier = Annotated[str | None, option("Only installed, or only library.", metavar="NAME")]
Category = Annotated[str | None, option("Only this category.", metavar="NAME")]
Scorer = Annotated[str, option("full (the default) or triggers.", metavar="NAME")]
Semantic = Annotated[bool, option("Add a local embedding model.", "--semantic")]
ModelName = Annotated[str | None, option("Let this model choose.", metavar="NAME")]
ModelUrl = Annotated[str | None, option("Its server; a local Ollama by default.", metavar="URL")]
