"""`driftpanel init`."""

from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.output import results
from monitor.config import parse_config
from monitor.errors import UserError
from monitor.tools.init import draft_config
from monitor.tools.preview import Previewer

File = Annotated[Path | None, typer.Argument(metavar="[FILE]", help="A log file in any supported format.")]
Servers = Annotated[
    list[str] | None, typer.Option("--kafka", help="A broker, as HOST:PORT, instead of FILE.")
]
Topics = Annotated[list[str] | None, typer.Option("--topic", help="A topic that holds the logs.")]
Out = Annotated[Path, typer.Option("--out", "--config", "-c", help="The config to write.")]


def command(
    file: File = None, servers: Servers = None, topics: Topics = None, out: Out = Path("driftpanel.yaml")
) -> None:
    if bool(file) == bool(servers) or bool(servers) != bool(topics):
        raise UserError("say where the logs are: give a FILE, or --kafka HOST:PORT with --topic NAME")
    if out.exists():
        raise UserError(f"{out} already exists; remove it, or choose another name with --out")
    source = {"file": file.resolve()} if file else {"kafka": {"bootstrap_servers": servers, "topics": topics}}
    config = parse_config({"source": source}, out)
    draft = draft_config(config, Previewer(config).of_source())
    try:
        out.write_text(draft, encoding="utf-8")
    except OSError as error:
        raise UserError(f"cannot write {out}: {error.strerror}") from None
    results.print(
        f"Wrote {out}. Check its endpoints, then run: driftpanel run -c {out} --dry-run", soft_wrap=True
    )
