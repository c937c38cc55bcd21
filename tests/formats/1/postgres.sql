SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.rankwire_boards (
    id text NOT NULL COLLATE pg_catalog."C",
    born bigint NOT NULL,
    incarnation bigint NOT NULL,
    edited bigint NOT NULL,
    version bigint NOT NULL,
    pruned bigint NOT NULL,
    settings text
)
WITH (fillfactor='80');
CREATE TABLE public.rankwire_chores (
    kind smallint NOT NULL,
    seq bigint NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C",
    due bigint NOT NULL
);
CREATE TABLE public.rankwire_credentials (
    id text NOT NULL COLLATE pg_catalog."C",
    body text NOT NULL,
    edited bigint NOT NULL
);
CREATE TABLE public.rankwire_entries (
    user_id text NOT NULL COLLATE pg_catalog."C",
    board bigint NOT NULL,
    window_no smallint NOT NULL,
    period bigint NOT NULL,
    score bigint NOT NULL,
    reached bigint NOT NULL,
    since bigint NOT NULL,
    increments bigint NOT NULL,
    achieved_at bigint NOT NULL,
    score_high bigint,
    tiebreaks text,
    metadata text,
    segment0 text COLLATE pg_catalog."C",
    segment1 text COLLATE pg_catalog."C",
    segment2 text COLLATE pg_catalog."C",
    segment3 text COLLATE pg_catalog."C"
)
WITH (fillfactor='80');
CREATE TABLE public.rankwire_events (
    board bigint NOT NULL,
    id bigint NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C",
    kind smallint NOT NULL,
    happened_at bigint NOT NULL,
    recorded_at bigint NOT NULL,
    voided boolean NOT NULL,
    amount bigint,
    tiebreaks text,
    score bigint,
    metadata text,
    token_id text,
    voids bigint,
    removed text
);
CREATE TABLE public.rankwire_expiries (
    user_id text NOT NULL COLLATE pg_catalog."C",
    board bigint NOT NULL,
    event bigint NOT NULL,
    window_no smallint NOT NULL,
    due bigint NOT NULL,
    amount bigint NOT NULL,
    tiebreaks text
);
CREATE TABLE public.rankwire_head (
    id smallint NOT NULL,
    instance text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    clock bigint NOT NULL,
    epoch bigint NOT NULL,
    catalog bigint NOT NULL
);
CREATE TABLE public.rankwire_journal (
    board bigint NOT NULL,
    version bigint NOT NULL,
    previous bigint NOT NULL,
    touched text NOT NULL
);
CREATE TABLE public.rankwire_migrations (
    version character varying NOT NULL,
    applied_at bigint NOT NULL
);
CREATE TABLE public.rankwire_receipts (
    id text NOT NULL COLLATE pg_catalog."C",
    request text NOT NULL,
    outcomes text NOT NULL,
    recorded_at bigint NOT NULL
);
CREATE TABLE public.rankwire_totals (
    board bigint NOT NULL,
    window_no smallint NOT NULL,
    period bigint NOT NULL,
    attribute smallint NOT NULL,
    segment text NOT NULL COLLATE pg_catalog."C",
    total text NOT NULL,
    members bigint NOT NULL,
    reached bigint NOT NULL
)
WITH (fillfactor='80');
CREATE TABLE public.rankwire_users (
    id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    folded text NOT NULL COLLATE pg_catalog."C",
    hidden boolean NOT NULL,
    created bigint NOT NULL,
    metadata text,
    attributes text
);
INSERT INTO public.rankwire_boards VALUES
	('cleared', 1799080910983096, 1799080911568061, 1799080911568061, 1799080911587102, 1799080911399290, '{"structure":{"order":"HighestFirst","ties":"Earliest","decimals":3,"tiebreakers":[],"windows":[{"key":"all","kind":"AllTime","keep_periods":null}],"time_zone":"UTC","segment_by":[]},"title":null,"metadata":null,"visibility":"Private","players":null,"opens_at":null,"closes_at":null,"keep_events":null}'),
	('deleted', 1799080910997254, 1799080911592841, 1799080911592841, 1799080911592841, 0, NULL),
	('hot', 1799080910973730, 1799080910973730, 1799080910973730, 1799080911511878, 0, '{"structure":{"order":"HighestFirst","ties":"Earliest","decimals":0,"tiebreakers":[],"windows":[{"key":"recent","kind":{"Rolling":2592000000000},"keep_periods":null},{"key":"trend","kind":{"HalfLife":31536000000000},"keep_periods":null}],"time_zone":"UTC","segment_by":["region"]},"title":null,"metadata":null,"visibility":"Private","players":null,"opens_at":null,"closes_at":null,"keep_events":null}'),
	('default', 1, 1, 1, 1799080911511878, 0, '{"structure":{"order":"HighestFirst","ties":"Earliest","decimals":3,"tiebreakers":[],"windows":[{"key":"all","kind":"AllTime","keep_periods":null}],"time_zone":"UTC","segment_by":[]},"title":null,"metadata":null,"visibility":"Private","players":null,"opens_at":null,"closes_at":null,"keep_events":null}'),
	('sales', 1799080910935655, 1799080910935655, 1799080910935655, 1799080911552278, 0, '{"structure":{"order":"HighestFirst","ties":"Shared","decimals":2,"tiebreakers":[],"windows":[{"key":"all","kind":"AllTime","keep_periods":null},{"key":"month","kind":{"Calendar":"Month"},"keep_periods":1000},{"key":"shift","kind":{"Cron":"0 9 * * MON"},"keep_periods":null}],"time_zone":"Europe/Berlin","segment_by":["region","team"]},"title":"Sales","metadata":"{\"currency\":\"EUR\"}","visibility":"Private","players":null,"opens_at":null,"closes_at":null,"keep_events":315360000000000}'),
	('laps', 1799080910966152, 1799080910966152, 1799080910966152, 1799080911511878, 0, '{"structure":{"order":"LowestFirst","ties":"Dense","decimals":3,"tiebreakers":[{"name":"faults","order":"LowestFirst"}],"windows":[{"key":"all","kind":"AllTime","keep_periods":null}],"time_zone":"UTC","segment_by":[]},"title":null,"metadata":null,"visibility":"Public","players":{"operators":["Best"],"min_value":"10","max_value":"100","writes_per_minute":60},"opens_at":1765368000000000,"closes_at":null,"keep_events":null}');
INSERT INTO public.rankwire_chores VALUES
	(2, 1799080910935655, '', 2114440912033313),
	(3, 1799080910935655, '', 1801436400000000),
	(0, 0, '', 1799080971415152),
	(1, 1799080910983096, '', 1799080911568060),
	(1, 1799080910997254, '', 1799080911592840);
INSERT INTO public.rankwire_credentials VALUES
	('cutoff:lz9oGU_wILjw_L7R4n5jkKhJ', '{"Cutoff":{"seq":1799080911511875,"time":1799080911511863}}', 1799080911511877),
	('token_664412aa89352', '{"Token":{"token":{"id":"token_664412aa89352","rights":{"role":"Writer","boards":["sales"]},"label":"Backend","issued":{"Here":1799080911606610}},"digest":[164,65,154,38,158,117,3,193,206,177,4,194,173,149,35,222,91,183,46,52,213,148,2,199,213,232,84,68,28,89,190,135]}}', 1799080911606611),
	('token_664412aa8bf91', '{"Token":{"token":{"id":"token_664412aa8bf91","rights":{"role":"Reader","boards":["sales"],"segments":[{"attribute":"region","value":"east"}]},"issued":{"Here":1799080911617937}},"digest":[212,244,168,39,10,157,170,72,204,28,117,95,104,161,127,121,156,252,12,215,124,194,13,61,42,9,62,232,141,22,202,169]}}', 1799080911617938),
	('key_cnsPfOfnABr_', '{"PublicKey":[116,84,197,217,7,211,153,185,1,29,206,90,25,33,202,19,147,122,36,172,56,101,152,148,64,1,209,216,107,61,240,84]}', 1799080911626474),
	('token_664412aa8f76e', '"Revoked"', 1799080911646225),
	('cutoff:EC4GnDcgVFqi1XxCgptzubPU', '{"Cutoff":{"seq":1799080911653153,"time":1799080911653152}}', 1799080911653154);
INSERT INTO public.rankwire_entries VALUES
	('maria', 1799080910935655, 1, 1764543600000000, 10025, 1799080911033314, 1799080911033314, 0, 1765368000000000, NULL, NULL, '{"deal":"D1"}', 'east', 'red', NULL, NULL),
	('maria', 1799080910935655, 2, 1765180800000000, 10025, 1799080911033314, 1799080911033314, 0, 1765368000000000, NULL, NULL, '{"deal":"D1"}', 'east', 'red', NULL, NULL),
	('maria', 1799080910935655, 1, 1767222000000000, 1200, 1799080911054437, 1799080911054437, 0, 1768046400000000, NULL, NULL, NULL, 'east', 'red', NULL, NULL),
	('maria', 1799080910935655, 2, 1767600000000000, 1200, 1799080911054437, 1799080911054437, 0, 1768046400000000, NULL, NULL, NULL, 'east', 'red', NULL, NULL),
	('maria', 1799080910966152, 0, 0, 61500, 1799080911068242, 1799080911068242, 0, 1799080911068241, NULL, '[0]', NULL, NULL, NULL, NULL, NULL),
	('maria', 1799080910983096, 0, 0, 1000, 1799080911082949, 1799080911082949, 0, 1799080911082948, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('maria', 1799080910997254, 0, 0, 1000, 1799080911088478, 1799080911088478, 0, 1799080911088477, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('雪碧', 1, 0, 0, 5000, 1799080911099808, 1799080911099808, 0, 1799080911099807, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('雪碧', 1799080910935655, 1, 1764543600000000, 10025, 1799080911105230, 1799080911105230, 0, 1765368000000000, NULL, NULL, '{"deal":"D1"}', 'east', 'red', NULL, NULL),
	('雪碧', 1799080910935655, 2, 1765180800000000, 10025, 1799080911105230, 1799080911105230, 0, 1765368000000000, NULL, NULL, '{"deal":"D1"}', 'east', 'red', NULL, NULL),
	('雪碧', 1799080910966152, 0, 0, 61500, 1799080911120851, 1799080911120851, 0, 1799080911120850, NULL, '[1000]', NULL, NULL, NULL, NULL, NULL),
	('雪碧', 1799080910973730, 0, 0, 5, 1799080911126933, 1799080911126933, 1, 1799080911126932, NULL, NULL, NULL, 'east', NULL, NULL, NULL),
	('雪碧', 1799080910973730, 1, 0, 4608500711368869540, 1799080911126933, 1799080911126933, 0, 1799080911126932, 59, NULL, NULL, 'east', NULL, NULL, NULL),
	('雪碧', 1799080910983096, 0, 0, 1000, 1799080911133362, 1799080911133362, 0, 1799080911133361, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('雪碧', 1799080910997254, 0, 0, 1000, 1799080911140345, 1799080911140345, 0, 1799080911140344, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('zoe', 1799080910966152, 0, 0, 61500, 1799080911188672, 1799080911188672, 0, 1799080911188671, NULL, '[1000]', NULL, NULL, NULL, NULL, NULL),
	('zoe', 1799080910973730, 0, 0, 3, 1799080911209844, 1799080911209844, 1, 1799080911209843, NULL, NULL, NULL, 'west', NULL, NULL, NULL),
	('zoe', 1799080910973730, 1, 0, 4609665089820845472, 1799080911209844, 1799080911209844, 0, 1799080911209843, 58, NULL, NULL, 'west', NULL, NULL, NULL),
	('zoe', 1799080910983096, 0, 0, 1000, 1799080911234370, 1799080911234370, 0, 1799080911234369, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('zoe', 1799080910997254, 0, 0, 1000, 1799080911242512, 1799080911242512, 0, 1799080911242511, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('odd', 1, 0, 0, 5000, 1799080911262275, 1799080911262275, 0, 1799080911262274, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('odd', 1799080910935655, 1, 1764543600000000, 10025, 1799080911277888, 1799080911277888, 0, 1765368000000000, NULL, NULL, '{"deal":"D1"}', 'west', 'red', NULL, NULL),
	('odd', 1799080910935655, 2, 1765180800000000, 10025, 1799080911277888, 1799080911277888, 0, 1765368000000000, NULL, NULL, '{"deal":"D1"}', 'west', 'red', NULL, NULL),
	('odd', 1799080910935655, 1, 1767222000000000, 900, 1799080911291188, 1799080911291188, 0, 1768046400000000, NULL, NULL, NULL, 'west', 'red', NULL, NULL),
	('odd', 1799080910935655, 2, 1767600000000000, 900, 1799080911291188, 1799080911291188, 0, 1768046400000000, NULL, NULL, NULL, 'west', 'red', NULL, NULL),
	('odd', 1799080910935655, 0, 0, 10925, 1799080911291188, 1799080911277888, 0, 1768046400000000, NULL, NULL, NULL, 'west', 'red', NULL, NULL),
	('odd', 1799080910966152, 0, 0, 61500, 1799080911298397, 1799080911298397, 0, 1799080911298396, NULL, '[1000]', NULL, NULL, NULL, NULL, NULL),
	('odd', 1799080910973730, 0, 0, 9, 1799080911312021, 1799080911312021, 1, 1799080911312020, NULL, NULL, NULL, 'west', NULL, NULL, NULL),
	('odd', 1799080910973730, 1, 0, 4607918522170563182, 1799080911312021, 1799080911312021, 0, 1799080911312020, 60, NULL, NULL, 'west', NULL, NULL, NULL),
	('odd', 1799080910983096, 0, 0, 1000, 1799080911326140, 1799080911326140, 0, 1799080911326139, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('odd', 1799080910997254, 0, 0, 1000, 1799080911338314, 1799080911338314, 0, 1799080911338313, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('hidden', 1, 0, 0, 5000, 1799080911359116, 1799080911359116, 0, 1799080911359115, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('hidden', 1799080910935655, 1, 1764543600000000, 10025, 1799080911370901, 1799080911370901, 0, 1765368000000000, NULL, NULL, '{"deal":"D1"}', 'east', 'red', NULL, NULL),
	('hidden', 1799080910935655, 2, 1765180800000000, 10025, 1799080911370901, 1799080911370901, 0, 1765368000000000, NULL, NULL, '{"deal":"D1"}', 'east', 'red', NULL, NULL),
	('hidden', 1799080910935655, 1, 1767222000000000, 1100, 1799080911378132, 1799080911378132, 0, 1768046400000000, NULL, NULL, NULL, 'east', 'red', NULL, NULL),
	('hidden', 1799080910935655, 0, 0, 11125, 1799080911378132, 1799080911370901, 0, 1768046400000000, NULL, NULL, NULL, 'east', 'red', NULL, NULL),
	('maria', 1, 0, 0, 9223372036854775807, 1799080911481167, 1799080911018346, 0, 1799080911481166, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('zoe', 1, 0, 0, 12000, 1799080911488399, 1799080911150555, 0, 1799080911488398, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('maria', 1799080910935655, 0, 0, 11225, 1799080911054437, 1799080911033314, 0, 1768046400000000, NULL, NULL, NULL, 'west', 'red', NULL, NULL),
	('maria', 1799080910973730, 0, 0, 12, 1799080911075004, 1799080911075004, 1, 1799080911075003, NULL, NULL, NULL, 'west', NULL, NULL, NULL),
	('maria', 1799080910973730, 1, 0, 4609665089800140101, 1799080911075004, 1799080911075004, 0, 1799080911075003, 60, NULL, NULL, 'west', NULL, NULL, NULL),
	('雪碧', 1799080910935655, 0, 0, 10025, 1799080911105230, 1799080911105230, 0, 1765368000000000, NULL, NULL, '{"deal":"D1"}', 'east', 'red', NULL, NULL),
	('hidden', 1799080910935655, 2, 1767600000000000, 1100, 1799080911378132, 1799080911378132, 0, 1768046400000000, NULL, NULL, NULL, 'east', 'red', NULL, NULL),
	('hidden', 1799080910973730, 0, 0, 11, 1799080911392377, 1799080911392377, 1, 1799080911392376, NULL, NULL, NULL, 'east', NULL, NULL, NULL),
	('hidden', 1799080910973730, 1, 0, 4609082900625855394, 1799080911392377, 1799080911392377, 0, 1799080911392376, 60, NULL, NULL, 'east', NULL, NULL, NULL),
	('hidden', 1799080910997254, 0, 0, 1000, 1799080911405419, 1799080911405419, 0, 1799080911405418, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('zoe', 1799080911568061, 0, 0, 2000, 1799080911587101, 1799080911587101, 0, 1799080911587100, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('hidden', 1799080910966152, 0, 0, 61500, 1799080911386381, 1799080911386381, 0, 1799080911386380, NULL, '[1000]', NULL, NULL, NULL, NULL, NULL),
	('hidden', 1799080910983096, 0, 0, 1000, 1799080911399290, 1799080911399290, 0, 1799080911399289, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.rankwire_events VALUES
	(1, 1799080911018346, 'maria', 1, 1799080911018345, 1799080911018345, false, 5000, NULL, 5000, NULL, NULL, NULL, NULL),
	(1799080910935655, 1799080911033314, 'maria', 0, 1765368000000000, 1799080911033313, false, 10025, NULL, 10025, '{"deal":"D1"}', NULL, NULL, NULL),
	(1799080910935655, 1799080911054437, 'maria', 0, 1768046400000000, 1799080911054436, false, 1200, NULL, 11225, NULL, NULL, NULL, NULL),
	(1799080910966152, 1799080911068242, 'maria', 2, 1799080911068241, 1799080911068241, false, 61500, '[0]', 61500, NULL, NULL, NULL, NULL),
	(1799080910973730, 1799080911075004, 'maria', 0, 1799080911075003, 1799080911075003, false, 12, NULL, 12, NULL, NULL, NULL, NULL),
	(1799080910983096, 1799080911082949, 'maria', 0, 1799080911082948, 1799080911082948, false, 1000, NULL, 1000, NULL, NULL, NULL, NULL),
	(1799080910997254, 1799080911088478, 'maria', 0, 1799080911088477, 1799080911088477, false, 1000, NULL, 1000, NULL, NULL, NULL, NULL),
	(1, 1799080911099808, '雪碧', 1, 1799080911099807, 1799080911099807, false, 5000, NULL, 5000, NULL, NULL, NULL, NULL),
	(1799080910935655, 1799080911105230, '雪碧', 0, 1765368000000000, 1799080911105229, false, 10025, NULL, 10025, '{"deal":"D1"}', NULL, NULL, NULL),
	(1799080910966152, 1799080911120851, '雪碧', 2, 1799080911120850, 1799080911120850, false, 61500, '[1000]', 61500, NULL, NULL, NULL, NULL),
	(1799080910973730, 1799080911126933, '雪碧', 0, 1799080911126932, 1799080911126932, false, 5, NULL, 5, NULL, NULL, NULL, NULL),
	(1799080910983096, 1799080911133362, '雪碧', 0, 1799080911133361, 1799080911133361, false, 1000, NULL, 1000, NULL, NULL, NULL, NULL),
	(1799080910997254, 1799080911140345, '雪碧', 0, 1799080911140344, 1799080911140344, false, 1000, NULL, 1000, NULL, NULL, NULL, NULL),
	(1, 1799080911150555, 'zoe', 1, 1799080911150554, 1799080911150554, false, 5000, NULL, 5000, NULL, NULL, NULL, NULL),
	(1799080910935655, 1799080911156723, 'zoe', 0, 1765368000000000, 1799080911156722, false, 10025, NULL, 10025, '{"deal":"D1"}', NULL, NULL, NULL),
	(1799080910935655, 1799080911177162, 'zoe', 0, 1768046400000000, 1799080911177161, false, 300, NULL, 10325, NULL, NULL, NULL, NULL),
	(1799080910966152, 1799080911188672, 'zoe', 2, 1799080911188671, 1799080911188671, false, 61500, '[1000]', 61500, NULL, NULL, NULL, NULL),
	(1799080910973730, 1799080911209844, 'zoe', 0, 1799080911209843, 1799080911209843, false, 3, NULL, 3, NULL, NULL, NULL, NULL),
	(1799080910983096, 1799080911234370, 'zoe', 0, 1799080911234369, 1799080911234369, false, 1000, NULL, 1000, NULL, NULL, NULL, NULL),
	(1799080910997254, 1799080911242512, 'zoe', 0, 1799080911242511, 1799080911242511, false, 1000, NULL, 1000, NULL, NULL, NULL, NULL),
	(1, 1799080911262275, 'odd', 1, 1799080911262274, 1799080911262274, false, 5000, NULL, 5000, NULL, NULL, NULL, NULL),
	(1799080910935655, 1799080911277888, 'odd', 0, 1765368000000000, 1799080911277887, false, 10025, NULL, 10025, '{"deal":"D1"}', NULL, NULL, NULL),
	(1799080910935655, 1799080911291188, 'odd', 0, 1768046400000000, 1799080911291187, false, 900, NULL, 10925, NULL, NULL, NULL, NULL),
	(1799080910966152, 1799080911298397, 'odd', 2, 1799080911298396, 1799080911298396, false, 61500, '[1000]', 61500, NULL, NULL, NULL, NULL),
	(1799080910973730, 1799080911312021, 'odd', 0, 1799080911312020, 1799080911312020, false, 9, NULL, 9, NULL, NULL, NULL, NULL),
	(1799080910983096, 1799080911326140, 'odd', 0, 1799080911326139, 1799080911326139, false, 1000, NULL, 1000, NULL, NULL, NULL, NULL),
	(1799080910997254, 1799080911338314, 'odd', 0, 1799080911338313, 1799080911338313, false, 1000, NULL, 1000, NULL, NULL, NULL, NULL),
	(1, 1799080911359116, 'hidden', 1, 1799080911359115, 1799080911359115, false, 5000, NULL, 5000, NULL, NULL, NULL, NULL),
	(1799080910935655, 1799080911370901, 'hidden', 0, 1765368000000000, 1799080911370900, false, 10025, NULL, 10025, '{"deal":"D1"}', NULL, NULL, NULL),
	(1799080910935655, 1799080911378132, 'hidden', 0, 1768046400000000, 1799080911378131, false, 1100, NULL, 11125, NULL, NULL, NULL, NULL),
	(1799080910966152, 1799080911386381, 'hidden', 2, 1799080911386380, 1799080911386380, false, 61500, '[1000]', 61500, NULL, NULL, NULL, NULL),
	(1799080910973730, 1799080911392377, 'hidden', 0, 1799080911392376, 1799080911392376, false, 11, NULL, 11, NULL, NULL, NULL, NULL),
	(1799080910983096, 1799080911399290, 'hidden', 0, 1799080911399289, 1799080911399289, false, 1000, NULL, 1000, NULL, NULL, NULL, NULL),
	(1799080910997254, 1799080911405419, 'hidden', 0, 1799080911405418, 1799080911405418, false, 1000, NULL, 1000, NULL, NULL, NULL, NULL),
	(1, 1799080911481167, 'maria', 1, 1799080911481166, 1799080911481166, false, 9223372036854775807, NULL, 9223372036854775807, NULL, NULL, NULL, NULL),
	(1, 1799080911488399, 'zoe', 0, 1799080911488398, 1799080911488398, false, 7000, NULL, 12000, NULL, NULL, NULL, NULL),
	(1799080910935655, 1799080911112953, '雪碧', 0, 1768046400000000, 1799080911112952, true, 500, NULL, 10525, NULL, NULL, NULL, NULL),
	(1799080910935655, 1799080911541363, '雪碧', 4, 1799080911541356, 1799080911541356, false, 500, NULL, 10025, NULL, NULL, 1799080911112953, NULL),
	(1799080910935655, 1799080911552277, 'zoe', 3, 1799080911552266, 1799080911552266, false, NULL, NULL, NULL, NULL, NULL, NULL, '{"since":1799080911156723,"segments":[[0,0,["west","red",null,null]],[1,1764543600000000,["west","red",null,null]],[1,1767222000000000,["west","red",null,null]],[2,1765180800000000,["west","red",null,null]],[2,1767600000000000,["west","red",null,null]]]}'),
	(1799080911568061, 1799080911587101, 'zoe', 0, 1799080911587100, 1799080911587100, false, 2000, NULL, 2000, NULL, NULL, NULL, NULL);
INSERT INTO public.rankwire_expiries VALUES
	('maria', 1799080910973730, 1799080911075004, 0, 1801672911075003, 12, NULL),
	('雪碧', 1799080910973730, 1799080911126933, 0, 1801672911126932, 5, NULL),
	('zoe', 1799080910973730, 1799080911209844, 0, 1801672911209843, 3, NULL),
	('odd', 1799080910973730, 1799080911312021, 0, 1801672911312020, 9, NULL),
	('hidden', 1799080910973730, 1799080911392377, 0, 1801672911392376, 11, NULL);
INSERT INTO public.rankwire_head VALUES
	(1, 'a6c5d7b4089e', 1799080911653155, 1799080911653152, 0, 1799080911653155);
INSERT INTO public.rankwire_journal VALUES
	(1, 1799080911018347, 1, '{"0.0":["maria"]}'),
	(1799080910935655, 1799080911033321, 1799080910935655, '{"0.0":["maria"],"0.0.0":["east"],"0.0.0.east":["maria"],"0.0.1":["red"],"0.0.1.red":["maria"],"1.1764543600000000":["maria"],"1.1764543600000000.0":["east"],"1.1764543600000000.0.east":["maria"],"1.1764543600000000.1":["red"],"1.1764543600000000.1.red":["maria"],"2.1765180800000000":["maria"],"2.1765180800000000.0":["east"],"2.1765180800000000.0.east":["maria"],"2.1765180800000000.1":["red"],"2.1765180800000000.1.red":["maria"]}'),
	(1799080910935655, 1799080911054444, 1799080911033321, '{"0.0":["maria"],"0.0.0":["east"],"0.0.0.east":["maria"],"0.0.1":["red"],"0.0.1.red":["maria"],"1.1767222000000000":["maria"],"1.1767222000000000.0":["east"],"1.1767222000000000.0.east":["maria"],"1.1767222000000000.1":["red"],"1.1767222000000000.1.red":["maria"],"2.1767600000000000":["maria"],"2.1767600000000000.0":["east"],"2.1767600000000000.0.east":["maria"],"2.1767600000000000.1":["red"],"2.1767600000000000.1.red":["maria"]}'),
	(1799080910966152, 1799080911068243, 1799080910966152, '{"0.0":["maria"]}'),
	(1799080910973730, 1799080911075006, 1799080910973730, '{"0.0":["maria"],"0.0.0":["east"],"0.0.0.east":["maria"],"1.0":["maria"],"1.0.0.east":["maria"]}'),
	(1799080910983096, 1799080911082950, 1799080910983096, '{"0.0":["maria"]}'),
	(1799080910997254, 1799080911088479, 1799080910997254, '{"0.0":["maria"]}'),
	(1, 1799080911099809, 1799080911018347, '{"0.0":["雪碧"]}'),
	(1799080910935655, 1799080911105237, 1799080911054444, '{"0.0":["雪碧"],"0.0.0":["east"],"0.0.0.east":["雪碧"],"0.0.1":["red"],"0.0.1.red":["雪碧"],"1.1764543600000000":["雪碧"],"1.1764543600000000.0":["east"],"1.1764543600000000.0.east":["雪碧"],"1.1764543600000000.1":["red"],"1.1764543600000000.1.red":["雪碧"],"2.1765180800000000":["雪碧"],"2.1765180800000000.0":["east"],"2.1765180800000000.0.east":["雪碧"],"2.1765180800000000.1":["red"],"2.1765180800000000.1.red":["雪碧"]}'),
	(1799080910935655, 1799080911112960, 1799080911105237, '{"0.0":["雪碧"],"0.0.0":["east"],"0.0.0.east":["雪碧"],"0.0.1":["red"],"0.0.1.red":["雪碧"],"1.1767222000000000":["雪碧"],"1.1767222000000000.0":["east"],"1.1767222000000000.0.east":["雪碧"],"1.1767222000000000.1":["red"],"1.1767222000000000.1.red":["雪碧"],"2.1767600000000000":["雪碧"],"2.1767600000000000.0":["east"],"2.1767600000000000.0.east":["雪碧"],"2.1767600000000000.1":["red"],"2.1767600000000000.1.red":["雪碧"]}'),
	(1799080910966152, 1799080911120852, 1799080911068243, '{"0.0":["雪碧"]}'),
	(1799080910973730, 1799080911126935, 1799080911075006, '{"0.0":["雪碧"],"0.0.0":["east"],"0.0.0.east":["雪碧"],"1.0":["雪碧"],"1.0.0.east":["雪碧"]}'),
	(1799080910983096, 1799080911133363, 1799080911082950, '{"0.0":["雪碧"]}'),
	(1799080910997254, 1799080911140346, 1799080911088479, '{"0.0":["雪碧"]}'),
	(1, 1799080911150556, 1799080911099809, '{"0.0":["zoe"]}'),
	(1799080910935655, 1799080911156730, 1799080911112960, '{"0.0":["zoe"],"0.0.0":["west"],"0.0.0.west":["zoe"],"0.0.1":["red"],"0.0.1.red":["zoe"],"1.1764543600000000":["zoe"],"1.1764543600000000.0":["west"],"1.1764543600000000.0.west":["zoe"],"1.1764543600000000.1":["red"],"1.1764543600000000.1.red":["zoe"],"2.1765180800000000":["zoe"],"2.1765180800000000.0":["west"],"2.1765180800000000.0.west":["zoe"],"2.1765180800000000.1":["red"],"2.1765180800000000.1.red":["zoe"]}'),
	(1799080910935655, 1799080911177169, 1799080911156730, '{"0.0":["zoe"],"0.0.0":["west"],"0.0.0.west":["zoe"],"0.0.1":["red"],"0.0.1.red":["zoe"],"1.1767222000000000":["zoe"],"1.1767222000000000.0":["west"],"1.1767222000000000.0.west":["zoe"],"1.1767222000000000.1":["red"],"1.1767222000000000.1.red":["zoe"],"2.1767600000000000":["zoe"],"2.1767600000000000.0":["west"],"2.1767600000000000.0.west":["zoe"],"2.1767600000000000.1":["red"],"2.1767600000000000.1.red":["zoe"]}'),
	(1799080910966152, 1799080911188673, 1799080911120852, '{"0.0":["zoe"]}'),
	(1799080910973730, 1799080911209846, 1799080911126935, '{"0.0":["zoe"],"0.0.0":["west"],"0.0.0.west":["zoe"],"1.0":["zoe"],"1.0.0.west":["zoe"]}'),
	(1799080910983096, 1799080911234371, 1799080911133363, '{"0.0":["zoe"]}'),
	(1799080910997254, 1799080911242513, 1799080911140346, '{"0.0":["zoe"]}'),
	(1, 1799080911262276, 1799080911150556, '{"0.0":["odd"]}'),
	(1799080910935655, 1799080911277895, 1799080911177169, '{"0.0":["odd"],"0.0.0":["west"],"0.0.0.west":["odd"],"0.0.1":["red"],"0.0.1.red":["odd"],"1.1764543600000000":["odd"],"1.1764543600000000.0":["west"],"1.1764543600000000.0.west":["odd"],"1.1764543600000000.1":["red"],"1.1764543600000000.1.red":["odd"],"2.1765180800000000":["odd"],"2.1765180800000000.0":["west"],"2.1765180800000000.0.west":["odd"],"2.1765180800000000.1":["red"],"2.1765180800000000.1.red":["odd"]}'),
	(1799080910935655, 1799080911291195, 1799080911277895, '{"0.0":["odd"],"0.0.0":["west"],"0.0.0.west":["odd"],"0.0.1":["red"],"0.0.1.red":["odd"],"1.1767222000000000":["odd"],"1.1767222000000000.0":["west"],"1.1767222000000000.0.west":["odd"],"1.1767222000000000.1":["red"],"1.1767222000000000.1.red":["odd"],"2.1767600000000000":["odd"],"2.1767600000000000.0":["west"],"2.1767600000000000.0.west":["odd"],"2.1767600000000000.1":["red"],"2.1767600000000000.1.red":["odd"]}'),
	(1799080910966152, 1799080911298398, 1799080911188673, '{"0.0":["odd"]}'),
	(1799080910973730, 1799080911312023, 1799080911209846, '{"0.0":["odd"],"0.0.0":["west"],"0.0.0.west":["odd"],"1.0":["odd"],"1.0.0.west":["odd"]}'),
	(1799080910983096, 1799080911326141, 1799080911234371, '{"0.0":["odd"]}'),
	(1799080910997254, 1799080911338315, 1799080911242513, '{"0.0":["odd"]}'),
	(1, 1799080911359117, 1799080911262276, '{"0.0":["hidden"]}'),
	(1799080910935655, 1799080911370908, 1799080911291195, '{"0.0":["hidden"],"0.0.0":["east"],"0.0.0.east":["hidden"],"0.0.1":["red"],"0.0.1.red":["hidden"],"1.1764543600000000":["hidden"],"1.1764543600000000.0":["east"],"1.1764543600000000.0.east":["hidden"],"1.1764543600000000.1":["red"],"1.1764543600000000.1.red":["hidden"],"2.1765180800000000":["hidden"],"2.1765180800000000.0":["east"],"2.1765180800000000.0.east":["hidden"],"2.1765180800000000.1":["red"],"2.1765180800000000.1.red":["hidden"]}'),
	(1799080910935655, 1799080911378139, 1799080911370908, '{"0.0":["hidden"],"0.0.0":["east"],"0.0.0.east":["hidden"],"0.0.1":["red"],"0.0.1.red":["hidden"],"1.1767222000000000":["hidden"],"1.1767222000000000.0":["east"],"1.1767222000000000.0.east":["hidden"],"1.1767222000000000.1":["red"],"1.1767222000000000.1.red":["hidden"],"2.1767600000000000":["hidden"],"2.1767600000000000.0":["east"],"2.1767600000000000.0.east":["hidden"],"2.1767600000000000.1":["red"],"2.1767600000000000.1.red":["hidden"]}'),
	(1799080910966152, 1799080911386382, 1799080911298398, '{"0.0":["hidden"]}'),
	(1799080910973730, 1799080911392379, 1799080911312023, '{"0.0":["hidden"],"0.0.0":["east"],"0.0.0.east":["hidden"],"1.0":["hidden"],"1.0.0.east":["hidden"]}'),
	(1799080910983096, 1799080911399291, 1799080911326141, '{"0.0":["hidden"]}'),
	(1799080910997254, 1799080911405420, 1799080911338315, '{"0.0":["hidden"]}'),
	(1, 1799080911423132, 1799080911359117, '{"0.0":["erased"]}'),
	(1799080910935655, 1799080911428891, 1799080911378139, '{"0.0":["erased"],"0.0.0":["west"],"0.0.0.west":["erased"],"0.0.1":["red"],"0.0.1.red":["erased"],"1.1764543600000000":["erased"],"1.1764543600000000.0":["west"],"1.1764543600000000.0.west":["erased"],"1.1764543600000000.1":["red"],"1.1764543600000000.1.red":["erased"],"2.1765180800000000":["erased"],"2.1765180800000000.0":["west"],"2.1765180800000000.0.west":["erased"],"2.1765180800000000.1":["red"],"2.1765180800000000.1.red":["erased"]}'),
	(1799080910966152, 1799080911444497, 1799080911386382, '{"0.0":["erased"]}'),
	(1799080910983096, 1799080911468489, 1799080911399291, '{"0.0":["erased"]}'),
	(1, 1799080911481168, 1799080911423132, '{"0.0":["maria"]}'),
	(1799080910997254, 1799080911496127, 1799080911474565, '{"0.0":["maria"]}'),
	(1799080910935655, 1799080911436601, 1799080911428891, '{"0.0":["erased"],"0.0.0":["west"],"0.0.0.west":["erased"],"0.0.1":["red"],"0.0.1.red":["erased"],"1.1767222000000000":["erased"],"1.1767222000000000.0":["west"],"1.1767222000000000.0.west":["erased"],"1.1767222000000000.1":["red"],"1.1767222000000000.1.red":["erased"],"2.1767600000000000":["erased"],"2.1767600000000000.0":["west"],"2.1767600000000000.0.west":["erased"],"2.1767600000000000.1":["red"],"2.1767600000000000.1.red":["erased"]}'),
	(1799080910973730, 1799080911460904, 1799080911392379, '{"0.0":["erased"],"0.0.0":["west"],"0.0.0.west":["erased"],"1.0":["erased"],"1.0.0.west":["erased"]}'),
	(1799080910997254, 1799080911474565, 1799080911405420, '{"0.0":["erased"]}'),
	(1, 1799080911488400, 1799080911481168, '{"0.0":["zoe"]}'),
	(1799080910966152, 1799080911504147, 1799080911496127, '{"0.0":["hidden"]}'),
	(1, 1799080911504147, 1799080911496127, '{"0.0":["hidden"]}'),
	(1799080910983096, 1799080911504147, 1799080911496127, '{"0.0":["hidden"]}'),
	(1799080910997254, 1799080911504147, 1799080911496127, '{"0.0":["hidden"]}'),
	(1799080910935655, 1799080911504147, 1799080911496127, '{"0.0":["hidden"],"0.0.0":["east"],"0.0.0.east":["hidden"],"0.0.1":["red"],"0.0.1.red":["hidden"],"1.1764543600000000":["hidden"],"1.1764543600000000.0":["east"],"1.1764543600000000.0.east":["hidden"],"1.1764543600000000.1":["red"],"1.1764543600000000.1.red":["hidden"],"1.1767222000000000":["hidden"],"1.1767222000000000.0":["east"],"1.1767222000000000.0.east":["hidden"],"1.1767222000000000.1":["red"],"1.1767222000000000.1.red":["hidden"],"2.1765180800000000":["hidden"],"2.1765180800000000.0":["east"],"2.1765180800000000.0.east":["hidden"],"2.1765180800000000.1":["red"],"2.1765180800000000.1.red":["hidden"],"2.1767600000000000":["hidden"],"2.1767600000000000.0":["east"],"2.1767600000000000.0.east":["hidden"],"2.1767600000000000.1":["red"],"2.1767600000000000.1.red":["hidden"]}'),
	(1799080910973730, 1799080911504147, 1799080911496127, '{"0.0":["hidden"],"0.0.0":["east"],"0.0.0.east":["hidden"],"1.0":["hidden"],"1.0.0.east":["hidden"]}'),
	(1799080910935655, 1799080911541364, 1799080911511878, '{"0.0":["雪碧"],"0.0.0":["east"],"0.0.0.east":["雪碧"],"0.0.1":["red"],"0.0.1.red":["雪碧"],"1.1767222000000000":["雪碧"],"1.1767222000000000.0":["east"],"1.1767222000000000.0.east":["雪碧"],"1.1767222000000000.1":["red"],"1.1767222000000000.1.red":["雪碧"],"2.1767600000000000":["雪碧"],"2.1767600000000000.0":["east"],"2.1767600000000000.0.east":["雪碧"],"2.1767600000000000.1":["red"],"2.1767600000000000.1.red":["雪碧"]}'),
	(1799080910973730, 1799080911496127, 1799080911460904, '{"0.0":["maria"],"0.0.0":["east","west"],"0.0.0.east":["maria"],"0.0.0.west":["maria"],"1.0":["maria"],"1.0.0.east":["maria"],"1.0.0.west":["maria"]}'),
	(1799080910935655, 1799080911496127, 1799080911436601, '{"0.0":["maria"],"0.0.0":["east","west"],"0.0.0.east":["maria"],"0.0.0.west":["maria"],"0.0.1.red":["maria"],"1.1764543600000000":["maria"],"1.1764543600000000.0.east":["maria"],"1.1764543600000000.1.red":["maria"],"1.1767222000000000":["maria"],"1.1767222000000000.0.east":["maria"],"1.1767222000000000.1.red":["maria"],"2.1765180800000000":["maria"],"2.1765180800000000.0.east":["maria"],"2.1765180800000000.1.red":["maria"],"2.1767600000000000":["maria"],"2.1767600000000000.0.east":["maria"],"2.1767600000000000.1.red":["maria"]}'),
	(1799080910966152, 1799080911496127, 1799080911444497, '{"0.0":["maria"]}'),
	(1, 1799080911496127, 1799080911488400, '{"0.0":["maria"]}'),
	(1799080910983096, 1799080911496127, 1799080911468489, '{"0.0":["maria"]}'),
	(1, 1799080911511878, 1799080911504147, '{"0.0":["erased"]}'),
	(1799080910966152, 1799080911511878, 1799080911504147, '{"0.0":["erased"]}'),
	(1799080910997254, 1799080911511878, 1799080911504147, '{"0.0":["erased"]}'),
	(1799080910935655, 1799080911511878, 1799080911504147, '{"0.0":["erased"],"0.0.0":["west"],"0.0.0.west":["erased"],"0.0.1":["red"],"0.0.1.red":["erased"],"1.1764543600000000":["erased"],"1.1764543600000000.0":["west"],"1.1764543600000000.0.west":["erased"],"1.1764543600000000.1":["red"],"1.1764543600000000.1.red":["erased"],"1.1767222000000000":["erased"],"1.1767222000000000.0":["west"],"1.1767222000000000.0.west":["erased"],"1.1767222000000000.1":["red"],"1.1767222000000000.1.red":["erased"],"2.1765180800000000":["erased"],"2.1765180800000000.0":["west"],"2.1765180800000000.0.west":["erased"],"2.1765180800000000.1":["red"],"2.1765180800000000.1.red":["erased"],"2.1767600000000000":["erased"],"2.1767600000000000.0":["west"],"2.1767600000000000.0.west":["erased"],"2.1767600000000000.1":["red"],"2.1767600000000000.1.red":["erased"]}'),
	(1799080910973730, 1799080911511878, 1799080911504147, '{"0.0":["erased"],"0.0.0":["west"],"0.0.0.west":["erased"],"1.0":["erased"],"1.0.0.west":["erased"]}'),
	(1799080910983096, 1799080911511878, 1799080911504147, '{"0.0":["erased"]}'),
	(1799080910935655, 1799080911552278, 1799080911541364, '{"0.0":["zoe"],"0.0.0":["west"],"0.0.0.west":["zoe"],"0.0.1":["red"],"0.0.1.red":["zoe"],"1.1764543600000000":["zoe"],"1.1764543600000000.0":["west"],"1.1764543600000000.0.west":["zoe"],"1.1764543600000000.1":["red"],"1.1764543600000000.1.red":["zoe"],"1.1767222000000000":["zoe"],"1.1767222000000000.0":["west"],"1.1767222000000000.0.west":["zoe"],"1.1767222000000000.1":["red"],"1.1767222000000000.1.red":["zoe"],"2.1765180800000000":["zoe"],"2.1765180800000000.0":["west"],"2.1765180800000000.0.west":["zoe"],"2.1765180800000000.1":["red"],"2.1765180800000000.1.red":["zoe"],"2.1767600000000000":["zoe"],"2.1767600000000000.0":["west"],"2.1767600000000000.0.west":["zoe"],"2.1767600000000000.1":["red"],"2.1767600000000000.1.red":["zoe"]}'),
	(1799080911568061, 1799080911587102, 1799080911568061, '{"0.0":["zoe"]}');
INSERT INTO public.rankwire_migrations VALUES
	('m0001_first_tables', 1799080910);
INSERT INTO public.rankwire_receipts VALUES
	('FY2M0x3b4XLtLcDP6D9PfvIB', '7D9h0NL9FyZySx52PQmKuvj4', '[{"incarnation":1,"windows":[{"key":"all","period":0,"score":"12","previous":"5","changed":true,"counted":true}]}]', 1799080911488398);
INSERT INTO public.rankwire_totals VALUES
	(1799080910973730, 0, 0, 0, 'east', '5', 1, 1799080911504146),
	(1799080910935655, 2, 1765180800000000, 0, 'east', '20050', 2, 1799080911504142),
	(1799080910935655, 1, 1764543600000000, 0, 'east', '20050', 2, 1799080911504138),
	(1799080910973730, 0, 0, 0, 'west', '24', 3, 1799080911511874),
	(1799080910935655, 1, 1767222000000000, 0, 'east', '1200', 1, 1799080911541359),
	(1799080910935655, 2, 1767600000000000, 0, 'east', '1200', 1, 1799080911541361),
	(1799080910935655, 0, 0, 0, 'east', '10025', 1, 1799080911541357),
	(1799080910935655, 1, 1764543600000000, 1, 'red', '30075', 3, 1799080911552270),
	(1799080910935655, 2, 1767600000000000, 0, 'west', '900', 1, 1799080911552275),
	(1799080910935655, 0, 0, 1, 'red', '32175', 3, 1799080911552268),
	(1799080910935655, 1, 1767222000000000, 0, 'west', '900', 1, 1799080911552271),
	(1799080910935655, 2, 1765180800000000, 0, 'west', '10025', 1, 1799080911552273),
	(1799080910935655, 1, 1767222000000000, 1, 'red', '2100', 2, 1799080911552272),
	(1799080910935655, 1, 1764543600000000, 0, 'west', '10025', 1, 1799080911552269),
	(1799080910935655, 0, 0, 0, 'west', '22150', 2, 1799080911552267),
	(1799080910935655, 2, 1765180800000000, 1, 'red', '30075', 3, 1799080911552274),
	(1799080910935655, 2, 1767600000000000, 1, 'red', '2100', 2, 1799080911552276);
INSERT INTO public.rankwire_users VALUES
	('雪碧', '雪碧 😀', '雪碧 😀', false, 1799080911094907, '{"level":3}', '{"region":"east","team":"red"}'),
	('zoe', 'Zoë', 'zoë', false, 1799080911145818, '{"level":3}', '{"region":"west","team":"red"}'),
	('odd', 'Odd ‮eman', 'odd ‮eman', false, 1799080911255598, '{"level":3}', '{"region":"west","team":"red"}'),
	('maria', 'María García', 'maría garcía', false, 1799080911009971, '{"level":3}', '{"region":"west","team":"red"}'),
	('hidden', 'Hidden Hand', 'hidden hand', true, 1799080911351779, '{"level":3}', '{"region":"east","team":"red"}'),
	('erased', 'Another Person', 'another person', false, 1799080911524415, NULL, NULL);
ALTER TABLE ONLY public.rankwire_boards
    ADD CONSTRAINT rankwire_boards_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.rankwire_chores
    ADD CONSTRAINT rankwire_chores_pkey PRIMARY KEY (kind, seq, user_id);
ALTER TABLE ONLY public.rankwire_credentials
    ADD CONSTRAINT rankwire_credentials_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.rankwire_entries
    ADD CONSTRAINT rankwire_entries_pkey PRIMARY KEY (user_id, board, window_no, period);
ALTER TABLE ONLY public.rankwire_events
    ADD CONSTRAINT rankwire_events_pkey PRIMARY KEY (board, id);
ALTER TABLE ONLY public.rankwire_expiries
    ADD CONSTRAINT rankwire_expiries_pkey PRIMARY KEY (user_id, board, event, window_no);
ALTER TABLE ONLY public.rankwire_head
    ADD CONSTRAINT rankwire_head_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.rankwire_journal
    ADD CONSTRAINT rankwire_journal_pkey PRIMARY KEY (board, version);
ALTER TABLE ONLY public.rankwire_migrations
    ADD CONSTRAINT rankwire_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.rankwire_receipts
    ADD CONSTRAINT rankwire_receipts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.rankwire_totals
    ADD CONSTRAINT rankwire_totals_pkey PRIMARY KEY (board, window_no, period, attribute, segment);
ALTER TABLE ONLY public.rankwire_users
    ADD CONSTRAINT rankwire_users_pkey PRIMARY KEY (id);
CREATE INDEX rankwire_boards_by_edit ON public.rankwire_boards USING btree (edited);
CREATE INDEX rankwire_boards_by_incarnation ON public.rankwire_boards USING btree (incarnation);
CREATE INDEX rankwire_chores_by_due ON public.rankwire_chores USING btree (due);
CREATE INDEX rankwire_credentials_by_edit ON public.rankwire_credentials USING btree (edited);
CREATE INDEX rankwire_entries_by_segment0 ON public.rankwire_entries USING btree (segment0, board, window_no, period, user_id) WHERE (segment0 IS NOT NULL);
CREATE INDEX rankwire_entries_by_segment1 ON public.rankwire_entries USING btree (segment1, board, window_no, period, user_id) WHERE (segment1 IS NOT NULL);
CREATE INDEX rankwire_entries_by_segment2 ON public.rankwire_entries USING btree (segment2, board, window_no, period, user_id) WHERE (segment2 IS NOT NULL);
CREATE INDEX rankwire_entries_by_segment3 ON public.rankwire_entries USING btree (segment3, board, window_no, period, user_id) WHERE (segment3 IS NOT NULL);
CREATE INDEX rankwire_entries_by_slot ON public.rankwire_entries USING btree (board, window_no, period, user_id);
CREATE INDEX rankwire_events_by_user ON public.rankwire_events USING btree (user_id, board, id);
CREATE INDEX rankwire_expiries_by_due ON public.rankwire_expiries USING btree (due);
CREATE INDEX rankwire_journal_by_version ON public.rankwire_journal USING btree (version);
CREATE INDEX rankwire_receipts_by_age ON public.rankwire_receipts USING btree (recorded_at);
CREATE INDEX rankwire_users_by_name ON public.rankwire_users USING btree (hidden, folded, id);
