"""Who made the entries. An author's key never changes, and authors of one name are one reviewer."""

from dataclasses import astuple, dataclass, replace
from uuid import uuid4

from pubsift.errors import UsageError
from pubsift.review.store.connection import Database, storable
from pubsift.review.store.settings import Settings

_LONGEST_NAME = 100


@dataclass(frozen=True)
class Author:
    key: str
    name: str
    renamed: str = ""  # a stamp; between copies, the greater wins
    unnamed: bool = False  # whoever worked in one copy without giving a name


def tidy_name(name: str | None) -> str:
    if len(name := " ".join(storable(name or "").split())) > _LONGEST_NAME:
        raise UsageError(f"A reviewer's name may have {_LONGEST_NAME} characters at most.")
    return name


class Authors:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings

    def all(self) -> dict[str, Author]:
        """Give them by key. Names that differ only in case get the first one's spelling."""
        authors, spellings = {}, dict[str, str]()
        statement = "SELECT key, name, renamed, unnamed FROM authors ORDER BY rowid"
        for key, name, renamed, unnamed in self._database.rows(statement):
            spelling = spellings.setdefault(name.casefold(), name)
            authors[key] = Author(key, spelling, renamed, bool(unnamed))
        return authors

    @property
    def usual(self) -> Author:
        """The author of calls that name nobody."""
        return self.all()[self._settings.get("owner")]

    def spelling(self, name: str | None) -> str:
        if not (name := tidy_name(name)):
            return self.usual.name
        known = (author.name for author in self.all().values())
        return next((other for other in known if other.casefold() == name.casefold()), name)

    def writer(self, name: str | None) -> Author:
        """Give the author for a new entry. A name that is only the login counts as none."""
        usual, spelt = self.usual, self.spelling(name)
        if not tidy_name(name) or (spelt == usual.name and not usual.renamed):
            return usual
        named = (a for a in self.all().values() if a.name == spelt and not a.unnamed)
        return next(named, None) or self.put(Author(uuid4().hex, spelt))

    def put(self, author: Author) -> Author:
        with self._database.writing():
            if author.key in self.all():
                self._settings.count_up("entries_revision")
            self._database.change(
                "INSERT INTO authors VALUES (?1, ?2, ?3, ?4) "
                "ON CONFLICT (key) DO UPDATE SET name = ?2, renamed = ?3",
                *astuple(author),
            )
        return author

    def rename(self, author: Author, name: str) -> Author:
        latest = max(other.renamed for other in self.all().values())
        stamp = f"{int(latest[:8] or 0) + 1:08}-{uuid4().hex}"
        return self.put(replace(author, name=name, renamed=stamp))
