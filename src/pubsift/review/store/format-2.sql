-- From format 1 to format 2. docs/project-file.md explains the tables.

INSERT INTO settings VALUES ('id', '"' || lower(hex(randomblob(8))) || '"');

-- Judgements

-- A rename changes a name here, and authors of one name are one reviewer.
CREATE TABLE authors (
    key TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    renamed TEXT NOT NULL,    -- empty, or a stamp that sorts after all earlier ones
    unnamed INTEGER NOT NULL  -- it is whoever worked in one copy without giving a name
);

ALTER TABLE judgements RENAME TO judgements_1;  -- migrations.py moves its rows, and drops it
DROP TRIGGER judgements_never_change;
DROP TRIGGER judgements_never_go;
CREATE TABLE judgements (
    id INTEGER PRIMARY KEY,
    uid TEXT NOT NULL UNIQUE,  -- the same in every copy
    action TEXT NOT NULL,      -- shared by the entries that were made together
    record INTEGER NOT NULL REFERENCES records,  -- the one that was read
    reviewer TEXT NOT NULL,    -- the author's name at the time
    at TEXT NOT NULL,
    decision TEXT NOT NULL,
    chosen TEXT NOT NULL,
    round INTEGER NOT NULL,
    note TEXT NOT NULL,
    tags TEXT NOT NULL,        -- a JSON list
    reason TEXT NOT NULL,
    settles INTEGER NOT NULL,  -- it ends a conflict, for the whole team
    undoes TEXT,               -- the uid of the entry that it takes back
    author TEXT NOT NULL,      -- a key of authors; empty for a label that came with a file
    replaces TEXT NOT NULL,    -- a JSON list of the uids of the entries that it changes
    saw TEXT NOT NULL,         -- likewise, of the labels or votes that it was made in view of
    remark INTEGER NOT NULL,   -- it holds a note or tags, and is no vote
    question TEXT NOT NULL DEFAULT 'abstract',  -- or 'full_text', or 'topic:' and its first name
    assisted INTEGER NOT NULL DEFAULT 0         -- a machine's answers were shown first
);
CREATE TRIGGER judgements_never_change BEFORE UPDATE ON judgements
BEGIN SELECT RAISE(ABORT, 'judgements are append-only'); END;
CREATE TRIGGER judgements_never_go BEFORE DELETE ON judgements
BEGIN SELECT RAISE(ABORT, 'judgements are append-only'); END;

-- Sources and imports

ALTER TABLE sources ADD is_search INTEGER NOT NULL DEFAULT 1;  -- it brought papers to screen
ALTER TABLE sources ADD method TEXT NOT NULL DEFAULT 'database';
ALTER TABLE sources ADD database TEXT NOT NULL DEFAULT '';
ALTER TABLE sources ADD searched TEXT NOT NULL DEFAULT '';  -- the day
ALTER TABLE sources ADD strategy TEXT NOT NULL DEFAULT '';
ALTER TABLE sources ADD described INTEGER NOT NULL DEFAULT 0;  -- times; between copies, more wins

CREATE TABLE imports (
    id INTEGER PRIMARY KEY,
    uid TEXT NOT NULL UNIQUE,  -- also the action of the labels that came with it
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    added TEXT NOT NULL,
    source INTEGER REFERENCES sources,
    changes INTEGER NOT NULL DEFAULT 0,  -- odd while it is withdrawn; between copies, more wins
    via INTEGER REFERENCES imports       -- the colleague's copy that it came with
);
CREATE VIEW withdrawn_imports AS SELECT * FROM imports
WHERE changes % 2 OR via IN (SELECT id FROM imports WHERE changes % 2);
CREATE VIEW standing_sources AS SELECT * FROM sources
WHERE id IN (SELECT source FROM imports WHERE id NOT IN (SELECT id FROM withdrawn_imports));
CREATE TABLE brought (entry TEXT PRIMARY KEY, via INTEGER NOT NULL REFERENCES imports);
CREATE TABLE hidden (record INTEGER PRIMARY KEY REFERENCES records);  -- by a withdrawal

INSERT INTO imports (uid, name, kind, added, source)
SELECT digest, name, 'papers', added, id FROM sources ORDER BY id;
INSERT INTO imports (uid, name, kind, added)
SELECT action, 'imported labels', 'papers', min(at) FROM judgements_1
WHERE chosen = 'import' AND undoes IS NULL GROUP BY action ORDER BY min(id);
UPDATE sources SET is_search = EXISTS (
    SELECT 1 FROM records WHERE source = sources.id AND id = paper AND id NOT IN (
        SELECT record FROM judgements_1
        WHERE chosen = 'import' AND decision IN ('relevant', 'irrelevant')
    )
);

CREATE TABLE round_results (
    round INTEGER NOT NULL,
    reviewer TEXT NOT NULL,
    result TEXT NOT NULL,  -- a JSON object
    PRIMARY KEY (round, reviewer)
);

-- Duplicates. The columns paper, parent and why of records, and apart of doubts, follow from links.

CREATE TABLE links (
    a INTEGER NOT NULL REFERENCES records,
    b INTEGER NOT NULL REFERENCES records,  -- the greater
    same INTEGER NOT NULL,
    turn INTEGER NOT NULL,  -- 0 if pubsift found it; a person's is above all that they knew of
    why TEXT NOT NULL,
    via INTEGER REFERENCES imports,
    kind TEXT NOT NULL DEFAULT 'paper',  -- or 'study', for reports of one study
    PRIMARY KEY (kind, a, b, turn, same)
);
INSERT INTO links (a, b, same, turn, why)
SELECT parent, id, 1, why GLOB 'merged by *', why FROM records WHERE parent IS NOT NULL;
INSERT OR IGNORE INTO links (a, b, same, turn, why)
SELECT min(a, b), max(a, b), one.paper = other.paper, 1 + (one.paper = other.paper),
    iif(one.paper = other.paper, coalesce(nullif(other.why, ''), one.why), doubts.why)
FROM doubts JOIN records one ON one.id = a JOIN records other ON other.id = b
WHERE apart AND a != b;

-- What machines say. It goes when the paper's text changes.

CREATE TABLE scores (
    scorer TEXT NOT NULL,
    question TEXT NOT NULL DEFAULT 'abstract',
    record INTEGER NOT NULL REFERENCES records,
    score REAL NOT NULL,
    PRIMARY KEY (record, scorer, question)
) WITHOUT ROWID;
INSERT INTO scores (scorer, record, score) SELECT 'saved model', record, logit FROM model_scores;
DROP TABLE model_scores;

CREATE TABLE vectors (
    record INTEGER NOT NULL REFERENCES records,
    encoder TEXT NOT NULL,
    vector BLOB NOT NULL,
    PRIMARY KEY (record, encoder)
);
CREATE TABLE unsure (record INTEGER PRIMARY KEY REFERENCES records, is_unsure INTEGER NOT NULL);

CREATE TABLE answers (
    digest TEXT PRIMARY KEY,  -- of the text, the criteria, the prompt and the model
    scorer TEXT NOT NULL,
    question TEXT NOT NULL,
    record INTEGER NOT NULL REFERENCES records,
    at TEXT NOT NULL,
    answers TEXT NOT NULL  -- JSON
);
CREATE TABLE answers_shown (
    record INTEGER NOT NULL REFERENCES records,
    question TEXT NOT NULL,
    author TEXT NOT NULL,
    PRIMARY KEY (record, question, author)
) WITHOUT ROWID;

-- The protocol, samples and full texts

CREATE TABLE protocols (
    uid TEXT PRIMARY KEY,
    at TEXT NOT NULL,
    author TEXT NOT NULL,  -- the name at the time
    content TEXT NOT NULL  -- a JSON object of the parts that this change set
);
CREATE TABLE samples (
    name TEXT NOT NULL,  -- such as an audit
    record INTEGER NOT NULL REFERENCES records,
    PRIMARY KEY (name, record)
);
CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,    -- pdf, jats or bioc
    size INTEGER NOT NULL,
    pages INTEGER NOT NULL,
    has_text INTEGER NOT NULL,
    origin TEXT NOT NULL,  -- the service that it was fetched from, if any
    added TEXT NOT NULL,
    record INTEGER REFERENCES records,  -- none while it is in doubt
    matched_by TEXT NOT NULL,
    changes INTEGER NOT NULL,  -- the times that a person placed it; between copies, more wins
    removed INTEGER NOT NULL,  -- its row stays, so that a colleague's copy won't bring it back
    via INTEGER REFERENCES imports
);
-- Apart from the list of documents, so that reading that list reads no file.
CREATE TABLE document_contents (
    document INTEGER PRIMARY KEY REFERENCES documents,
    text TEXT NOT NULL,  -- JSON
    content BLOB NOT NULL
);

-- Watches. A paper without a PMID stands under Europe PMC's id in the columns named pmid.

ALTER TABLE watches RENAME TO watches_1;
CREATE TABLE watches (
    query TEXT NOT NULL,
    since TEXT NOT NULL,
    recall REAL NOT NULL,
    succeeded TEXT,  -- the day of the last search that went through
    source TEXT NOT NULL DEFAULT 'pubmed',  -- or 'europepmc'
    rules TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (query, source)
);
INSERT INTO watches (query, since, recall, succeeded) SELECT * FROM watches_1 ORDER BY rowid;
DROP TABLE watches_1;

ALTER TABLE watched ADD preprint TEXT NOT NULL DEFAULT '';  -- the one that it was published from
CREATE TABLE watch_hits (
    pmid TEXT NOT NULL,
    query TEXT NOT NULL,
    source TEXT NOT NULL,
    PRIMARY KEY (pmid, query, source)
);
INSERT INTO watch_hits SELECT pmid, query, 'pubmed' FROM watched ORDER BY rowid;
CREATE TABLE watch_runs (
    run INTEGER NOT NULL,
    pmid TEXT NOT NULL,
    news TEXT NOT NULL,  -- 'new', 'published' or 'abstract'
    PRIMARY KEY (run, pmid)
);
