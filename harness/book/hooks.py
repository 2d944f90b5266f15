"""Gives MkDocs the tree as it is: the notes as pages, and a page for each source file."""

import difflib
import json
import os
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

ROOT = Path(__file__).resolve().parents[2]
CONTENTS = ROOT / "notes/README.md"
SOURCES = ROOT / "sources"  # a page that lists them all, and has no file
LINK = re.compile(r"(?<=\]\()([^):#\s]+)(?=[)#])")
LANGUAGES = {".c": "c", ".h": "c", ".cu": "cuda", ".cuh": "cuda", ".cc": "cpp", ".sh": "sh", ".py": "python"}
Navigation = list[dict[str, "str | Navigation"]]


def paged(name: str) -> str:
    """A file's name among MkDocs's. Whatever is not a page or a figure gets a page."""
    return name if name.endswith((".md", ".svg")) else name.rstrip("/") + ".md"


def name_of(path: Path) -> str:
    return paged(path.relative_to(ROOT).as_posix())


def link(target: Path, page: Path) -> str:
    return f"[{target.relative_to(ROOT)}]({os.path.relpath(target, page.parent)})"


def list_of(folder: Path, page: Path) -> str:
    return "\n".join(f"- {link(path, page)}" for path in sorted(folder.glob("*")))


def includes_of(source: Path) -> list[Path]:
    names = re.findall(r'^#include ["<](.+)[">]', source.read_text(), re.MULTILINE)
    folders = (ROOT, ROOT / "cases", ROOT / "cases/common", source.parent)
    return sorted({folder / name for name in names for folder in folders if (folder / name).is_file()})


def everything() -> list[Path]:
    """The pages, every source of the cases, and whatever those link to or include."""
    waiting = [ROOT / "README.md", *ROOT.glob("notes/*.md")]
    waiting += [path for path in ROOT.glob("cases/**/*") if path.suffix in LANGUAGES]
    found: set[Path] = set()
    while waiting:
        path = waiting.pop()
        if path in found or not path.exists():
            continue
        found.add(path)
        if path.is_dir():
            waiting += path.iterdir()
        elif path.suffix == ".md":
            waiting += [(path.parent / target).resolve() for target in LINK.findall(path.read_text())]
        else:
            waiting += includes_of(path)
    return sorted(found)


def side_by_side(parent: Path, attempt: Path) -> str:
    before, after = (path.read_text().splitlines() for path in (parent, attempt))
    table = difflib.HtmlDiff().make_table(before, after, parent.name, attempt.name, context=True, numlines=4)
    return f'<div class="side-by-side">{table.replace("&nbsp;", " ")}</div>'


def neighbours_of(attempt: Path) -> str:
    """A source is not in the sidebar, so the theme gives it no previous and next."""
    attempts = sorted(attempt.parent.glob("[0-9][0-9]_*.cu"))
    if attempt not in attempts:
        return ""
    at = attempts.index(attempt)
    sides = {"Previous": attempts[:at][-1:], "Next": attempts[at + 1 :][:1]}
    return "".join(f" {side}: [{path.name}]({path.name})." for side, paths in sides.items() for path in paths)


def source_page(source: Path) -> str:
    """An attempt opens with its diff. A final, which shares little with its parent, lists its parts."""
    parts = [f"# {source.relative_to(ROOT)}"]
    if source.is_dir():
        return "\n\n".join([*parts, list_of(source, source)])
    text = source.read_text()
    chapter = ROOT / "notes" / f"{source.parent.name}.md"
    if source.parent.parent == ROOT / "cases" and chapter.is_file():
        parts.append(f"Explained in {link(chapter, source)}.{neighbours_of(source)}")
    parent_number = re.search(r"ATTEMPT\(.*\.parent = (\d+)", text, re.DOTALL)
    if source.name == "99_final.cu":
        parts.append(list_of(source.parent / "final", source))
    elif parent_number:
        [parent] = source.parent.glob(f"{int(parent_number[1]):02}_*.cu")
        parts += ["## What changed", f"The parent is {link(parent, source)}.", side_by_side(parent, source)]
        parts.append("## The whole file")
        parts.insert(0, "---\nhide: [navigation, toc]\n---")  # room for two files abreast
    if includes := includes_of(source):
        parts.append("It includes " + ", ".join(link(each, source) for each in includes) + ".")
    parts.append(f'````{LANGUAGES.get(source.suffix, "text")} linenums="1"\n{text}````')
    return "\n\n".join(parts)


def sources_page() -> str:
    folders: dict[Path, list[str]] = {}
    for path in everything():
        if path.suffix in LANGUAGES:
            folders.setdefault(path.parent, []).append(f"[{path.name}]({path.relative_to(ROOT)})")
    sections = (f"## {folder.relative_to(ROOT)}\n\n{' · '.join(links)}" for folder, links in folders.items())
    return "\n\n".join(["# The sources", *sections])


def on_config(config: MkDocsConfig) -> None:
    """The sidebar is the contents page: its headings, and the first link of each item."""
    navigation: Navigation = [{"Start here": "README.md"}, {"Contents": name_of(CONTENTS)}]
    for part in CONTENTS.read_text().split("\n## ")[1:]:
        items = re.findall(r"^(?:-|\d+\.) \[(.+?)\]\((.+?)\)", part, re.MULTILINE)
        pages: Navigation = [{title: name_of((CONTENTS.parent / page).resolve())} for title, page in items]
        navigation.append({part.partition("\n")[0]: pages})
    config["nav"] = [*navigation, {"The sources": name_of(SOURCES)}]


def on_files(files: Files, config: MkDocsConfig) -> None:
    for path in [*everything(), SOURCES]:
        files.append(File(name_of(path), str(ROOT), config["site_dir"], use_directory_urls=False))


def on_page_read_source(page: Page, config: MkDocsConfig) -> str:
    path = ROOT / page.file.src_path
    source = path.with_suffix("")
    text = path.read_text() if path.is_file() else sources_page() if source == SOURCES else source_page(source)
    # Links in a listing are only text. Fences are the odd parts.
    parts = re.split(r"(^`{3,}.*?^`{3,}$)", text, flags=re.MULTILINE | re.DOTALL)
    for i in range(0, len(parts), 2):
        parts[i] = LINK.sub(lambda to: paged(to[0]), parts[i])
        parts[i] = re.sub(r"^<!-- (generated:|end generated).*", "", parts[i], flags=re.MULTILINE)
    # To Pygments, sass is a language for style sheets.
    return "".join(parts).replace("```sass\n", "```text\n")


def on_page_content(html: str, **_: object) -> str:
    """A figure leads to its own file, where it has the whole window. Its description becomes its caption."""
    return re.sub(
        r'<p>(<img alt="([^"]*)" src="([^"]*)"[^>]*>)</p>',
        r'<p class="figure"><a href="\3">\1</a></p><p class="caption" aria-hidden="true">\2</p>',
        html,
    )


def on_post_build(config: MkDocsConfig) -> None:
    """A page opened from the disk may not fetch the search's index or worker, so a script holds both."""
    site = Path(config["site_dir"])
    index = json.loads((site / "search/search_index.json").read_text())
    # Sources are found by name. Their text would bury the chapters.
    is_source = re.compile(r"\.\w+\.html").search
    index["docs"] = [
        entry | {"text": ""} if is_source(entry["location"]) else entry
        for entry in index["docs"]
        if not (is_source(entry["location"]) and "#" in entry["location"])
    ]
    [worker] = site.glob("assets/javascripts/workers/search.*.js")
    (site / "search/offline.js").write_text(
        f"var __search = {{index: Promise.resolve({json.dumps(index)}), "
        f"worker: URL.createObjectURL(new Blob([{json.dumps(worker.read_text())}]))}};"
    )
