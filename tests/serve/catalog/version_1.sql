BEGIN TRANSACTION;
CREATE TABLE entities (
	id TEXT NOT NULL,
	title TEXT,
	author TEXT,
	translator TEXT,
	publisher TEXT,
	date TEXT,
	isbn TEXT,
	pages BIGINT,
	binding TEXT,
	summary TEXT,
	topic TEXT,
	observations INTEGER NOT NULL,
	conflicts TEXT,
	_exact TEXT NOT NULL,
	_words TEXT NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "entities" VALUES('3286be6f1dae41acce28','山间的来信',NULL,NULL,NULL,NULL,'9787599914116',NULL,NULL,NULL,NULL,1,NULL,'{}',' 山 间 的 来 信
 9787599914116');
INSERT INTO "entities" VALUES('e24b73dc87117ff49f41','The Salt Road','Marsh, Ada',NULL,'Éditions Rive',NULL,NULL,NULL,NULL,NULL,NULL,1,NULL,'{"author": ["Marsh, Ada"]}',' the salt road
 marsh ada
 editions rive');
CREATE TABLE entity_values (
	entity_id TEXT NOT NULL,
	field TEXT NOT NULL,
	position INTEGER NOT NULL,
	value TEXT NOT NULL,
	_key TEXT NOT NULL,
	_words TEXT NOT NULL
);
INSERT INTO "entity_values" VALUES('3286be6f1dae41acce28','title',1,'山间的来信','山间的来信',' 山 间 的 来 信');
INSERT INTO "entity_values" VALUES('e24b73dc87117ff49f41','title',1,'The Salt Road','thesaltroad',' the salt road');
INSERT INTO "entity_values" VALUES('e24b73dc87117ff49f41','author',1,'Marsh, Ada','adamarsh',' marsh ada');
INSERT INTO "entity_values" VALUES('e24b73dc87117ff49f41','publisher',1,'Éditions Rive','éditionsrive',' editions rive');
CREATE TABLE observations (
	id TEXT NOT NULL,
	entity_id TEXT NOT NULL,
	source TEXT,
	url TEXT,
	site TEXT,
	kind TEXT,
	engine TEXT,
	model TEXT,
	topic TEXT,
	added_at DATETIME NOT NULL,
	title TEXT,
	author TEXT,
	translator TEXT,
	publisher TEXT,
	date TEXT,
	isbn TEXT,
	price NUMERIC,
	price_currency TEXT,
	pages BIGINT,
	binding TEXT,
	summary TEXT,
	_exact TEXT NOT NULL,
	_confidence TEXT NOT NULL,
	_rank INTEGER NOT NULL,
	_key_1 TEXT,
	PRIMARY KEY (id)
);
INSERT INTO "observations" VALUES('447005e524cf13b30d60','3286be6f1dae41acce28','a/1','https://a/1','a','book','tagger','book',NULL,'2026-12-25 22:05:19.779581','山间的来信',NULL,NULL,NULL,NULL,'9787599914116',NULL,NULL,NULL,NULL,NULL,'{}','{"title": 0.9, "isbn": 0.9}',0,NULL);
INSERT INTO "observations" VALUES('877ce76ec6dfa2ded33c','e24b73dc87117ff49f41','b/1','https://b/1','b','book','tagger','book',NULL,'2026-12-25 22:05:19.779581','The Salt Road','Marsh, Ada',NULL,'Éditions Rive',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"author": ["Marsh, Ada"]}','{"title": 0.9, "author": 0.9, "publisher": 0.9}',1,'e24b73dc87117ff49f41');
CREATE TABLE pagetag_catalog (
	schema_version INTEGER NOT NULL,
	config TEXT NOT NULL
);
INSERT INTO "pagetag_catalog" VALUES(1,'{"kind": "book", "fields": {"title": {"type": "text", "many": false}, "author": {"type": "person", "many": true}, "translator": {"type": "person", "many": true}, "publisher": {"type": "text", "many": false}, "date": {"type": "date", "many": false}, "isbn": {"type": "isbn", "many": false}, "price": {"type": "price", "many": false}, "pages": {"type": "integer", "many": false}, "binding": {"type": "text", "many": false}, "summary": {"type": "long_text", "many": false}}, "key": [["isbn"], ["title", "author", "publisher"]]}');
CREATE INDEX ix_observations_entity_id ON observations (entity_id);
CREATE INDEX ix_observations__key_1 ON observations (_key_1);
CREATE INDEX ix_observations_isbn ON observations (isbn);
CREATE INDEX ix_entities_isbn ON entities (isbn);
CREATE INDEX ix_entity_values_entity_id ON entity_values (entity_id);
COMMIT;
