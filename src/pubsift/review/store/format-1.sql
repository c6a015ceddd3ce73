-- Format 1 of a project. Each later format is a file of changes, and a new project gets them all.

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);  -- JSON values

CREATE TABLE sources (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    digest TEXT NOT NULL UNIQUE,
    round INTEGER NOT NULL,
    added TEXT NOT NULL
);

CREATE TABLE records (
    id INTEGER PRIMARY KEY,
    source INTEGER NOT NULL REFERENCES sources,
    identity TEXT NOT NULL,
    paper INTEGER NOT NULL,  -- the record that heads this one's group of duplicates
    parent INTEGER,          -- the record that it was merged into
    why TEXT NOT NULL,       -- it was merged
    data TEXT NOT NULL       -- a JSON object
);
CREATE INDEX records_by_paper ON records (paper);
CREATE INDEX records_by_source ON records (source, paper);
CREATE INDEX merged_records ON records (id, paper) WHERE parent IS NOT NULL;

CREATE TABLE doubts (
    a INTEGER NOT NULL REFERENCES records,
    b INTEGER NOT NULL REFERENCES records,
    why TEXT NOT NULL,
    apart INTEGER NOT NULL DEFAULT 0,  -- a reviewer has said that they are two papers
    PRIMARY KEY (a, b)
);

CREATE TABLE judgements (
    id INTEGER PRIMARY KEY,
    uid TEXT NOT NULL UNIQUE,
    action TEXT NOT NULL,  -- shared by the entries that were made together
    record INTEGER NOT NULL REFERENCES records,
    reviewer TEXT NOT NULL,  -- empty for a label that came with a file
    at TEXT NOT NULL,
    decision TEXT NOT NULL CHECK (decision IN ('relevant', 'irrelevant', 'skip', 'unread', 'undo')),
    chosen TEXT NOT NULL CHECK (chosen IN ('model', 'random', 'search', 'import')),
    round INTEGER NOT NULL,
    note TEXT NOT NULL,
    tags TEXT NOT NULL,  -- a JSON list
    reason TEXT NOT NULL,
    settles INTEGER NOT NULL,  -- it ends a conflict, for the whole team
    undoes TEXT  -- the uid of the entry that it takes back
);
CREATE TRIGGER judgements_never_change BEFORE UPDATE ON judgements
BEGIN SELECT RAISE(ABORT, 'judgements are append-only'); END;
CREATE TRIGGER judgements_never_go BEFORE DELETE ON judgements
BEGIN SELECT RAISE(ABORT, 'judgements are append-only'); END;

CREATE TABLE saved_model (name TEXT NOT NULL, content BLOB NOT NULL);
CREATE TABLE model_scores (record INTEGER PRIMARY KEY, logit REAL NOT NULL);

CREATE TABLE watches (
    query TEXT PRIMARY KEY,
    since TEXT NOT NULL,
    recall REAL NOT NULL,
    succeeded TEXT  -- the day of the last search that went through
);
CREATE TABLE watched (
    pmid TEXT PRIMARY KEY,
    query TEXT NOT NULL,
    found TEXT NOT NULL,
    record INTEGER REFERENCES records,  -- none until PubMed has given it
    wanted INTEGER NOT NULL DEFAULT 1,  -- it, or its abstract, is still to be fetched
    news TEXT NOT NULL DEFAULT ''       -- what the next digest has to tell: 'new' or 'abstract'
);

-- The index for searching, which holds no text of its own.
CREATE VIRTUAL TABLE search USING fts5 (text, content = '');
