import assert from 'node:assert/strict';
import { test } from 'node:test';
import { TcpProxy } from '../support/proxy.js';
import { startRedis } from '../support/redis.js';
import { fails, file, manyRows, newBoard, server, succeeds } from './support.js';

test('rows set scores, ties follow the file, and the other operators add or keep the best', async () => {
  const board = await newBoard();
  const { stdout } = await succeeds(board.import(file(['user_id,score', 'm,10', 'z,10', 'a,10', 'low,-2.5'])));
  assert.match(stdout, /Imported 4 rows/);
  assert.deepEqual(await board.scores(), ['m=10', 'z=10', 'a=10', 'low=-2.5']);

  await succeeds(board.import(file(['user_id,score', 'low,0.1', 'low,0.2']), '--operator', 'increment'));
  await succeeds(board.import(file(['user_id,score', 'm,9', 'a,11']), '--operator', 'best'));
  assert.deepEqual(await board.scores(), ['a=11', 'm=10', 'z=10', 'low=-2.2']);
});

test('without names, new users are named by id and known users keep theirs', async () => {
  const board = await newBoard();
  await server.query('mutation { saveUser(id: "known", user: { name: "Known Name" }) { id } }');
  await succeeds(board.run(['import', '-'], {}, { input: 'user_id,score\nknown,2\nfresh,1\n' }));
  assert.deepEqual((await board.entries()).map(({ user }) => user.name), ['Known Name', 'fresh']);
});

test('a file as people save it gives the same result as a clean one', async () => {
  const settings = { segmentBy: ['region'], timeZone: 'Europe/Berlin' };
  const ledgerOf = async (content) => {
    const board = await newBoard(settings);
    await succeeds(board.import(file(content)));
    return board.ledger();
  };
  const clean = await ledgerOf([
    'user_id,name,score,at,region',
    'mia,Mia Öz,1234.5,2025-03-14T09:00:00Z,east',
    'zoe,"Zoe, Jr",-2000,2025-03-02T10:30:00Z,west',
  ]);
  assert.deepEqual(clean.map(({ value, at }) => [value, new Date(at).toISOString()]), [
    [1234.5, '2025-03-14T09:00:00.000Z'],
    [-2000, '2025-03-02T10:30:00.000Z'],
  ]);

  const saved = {
    'German Excel':
      '\ufeffsep=;\r\nUmsatz März;;\r\n;;;;\r\nRegion;User ID;NAME;Score;At;\r\n' +
      'east;mia;Mia Öz;1.234,50 €;14.03.2025 10:00;\r\n;;;;\r\nwest;zoe;Zoe, Jr;-2.000 €;02.03.2025 11:30;\r\n',
    'American report': [
      'Sales, March',
      '',
      'userId, Name, Score, At, Region, Note',
      'mia, Mia O\u0308z, "$1,234.50", 3/14/2025 10:00 AM, east',
      'zoe, "Zoe, Jr", "($2,000)", 3/2/2025 11:30 AM, west,"late',
      'again"',
    ],
    'tabs and old Mac line ends':
      'user_id\tname\tscore\tat\tregion\rmia\tMia Öz\t1.2345E+03\t14 Mar 2025 10:00\teast\rzoe\tZoe, Jr\t−2 000\t1740911400\twest',
  };
  for (const [kind, content] of Object.entries(saved)) assert.deepEqual(await ledgerOf(content), clean, kind);
});

test('flags map other headers, and settle what the file leaves open', async () => {
  const board = await newBoard({ tiebreakers: [{ name: 'time', order: 'LOWEST_FIRST' }] });
  const source = file(['Player#Points#Seconds#Day#Club', 'p1#1.500#61#01/02/2025#Reds', 'p2#1.500#59#01/02/2025#']);
  await fails(board.import(source), /--separator/);
  const flags = ['--separator', '#'];
  await fails(board.import(source, ...flags), /no column is headed "user_id".*"Player".*--column user_id=HEADER/);
  flags.push('--column', 'user_id=player', '--column', 'score=Points');
  await fails(board.import(source, ...flags), /no column is headed "time"/);
  flags.push('--column', 'time=Seconds', '--column', 'at=Day', '--attribute', 'team', '--column', 'team=Club');
  await fails(board.import(source, ...flags), /line 2: Points "1.500" is 1.500 with --decimal-mark point, and 1500 with/);
  flags.push('--decimal-mark', ',');
  await fails(board.import(source, ...flags), /line 2: Day "01\/02\/2025" is 2025-02-01 with --date-order dmy/);

  await succeeds(board.import(source, ...flags, '--date-order', 'mdy', '--time-zone', 'Asia/Tokyo'));
  assert.deepEqual(await board.scores(), ['p2=1500', 'p1=1500']);
  const [{ at, user }] = await board.ledger();
  assert.equal(new Date(at).toISOString(), '2025-01-01T15:00:00.000Z');
  assert.deepEqual(user.attributes, [{ name: 'team', value: 'Reds' }]);
});

test('every bad row is named with its line and value, and nothing is written', async () => {
  const board = await newBoard({ decimals: 1, segmentBy: ['region'] });
  const bad = [
    ['a,n/a', /score "n\/a" is not a number/],
    ['b,', /score is empty/],
    [',5', /user_id is empty/],
    ['c,0.25', /score 0.25 has more decimals than the board's 1/],
    ['d,1e30', /score 10+ is outside/],
    ['e,1,east,x', /"x" is beyond the header's 3 columns/],
    ['f,1,East', /region "East" is spelled "east" on line \d+/],
    ['g\0,1', /user_id "g\\0" contains a NUL/],
    [`${'h'.repeat(256)},1`, /user_id "h+"… has 256 bytes/],
    ['7.65612E+16,1', /user_id "7.65612E\+16" looks like an id that was saved as a number/],
    ['Total,1500', /user_id "Total" looks like a totals row/],
    ['i,1,' + 'x'.repeat(256), /user "i": An attribute's value has 256 bytes/],
  ];
  const lines = [...manyRows(1500), '', 'fine,1,east', ...bad.map(([row]) => row)].with(0, 'user_id,score,region');
  const patterns = bad.map(([, cause], index) => new RegExp(`^line ${1504 + index}: ${cause.source}`, 'm'));
  await fails(board.import(file(lines.join('\r\n'))), ...patterns, /12 bad rows. Nothing was written/);
  assert.deepEqual(await board.scores(), []);
});

test('an unclosed quote is refused wherever it ends, and a closed one may hold separators and lines', async () => {
  const board = await newBoard();
  for (const [line, ...rows] of [
    [2, 'user_id,name,score', 'q1,"Ann,5', 'q2,"Bob",7', 'q3,Cy,1'],
    [2, 'user_id,score,name', 'q1,5,"Ann', 'q2,7', 'q3,1'],
    [3, 'note,user_id,score', ',q1,5', '"oops,q2,7', '"fine",q3,1'],
    [1, 'user_id,score,"note', 'q1,5,"x"', 'q2,7'],
  ]) {
    await fails(board.import(file(rows), '--verbatim', '--skip-bad-rows'), new RegExp(`line ${line}: .* runs into the rows below`));
  }
  await fails(board.import(file(['user_id,score,note', 'q1,5,"x', 'q2,7,y"'])), /line 2: .* or pass --verbatim/);
  await succeeds(board.import(file(['user_id,score,note', 'q1,5,"late,', 'and ""sorry"", again"', 'q2,7'])));
  assert.deepEqual(await board.scores(), ['q2=7', 'q1=5']);
});

test('totals and subtotals are refused under their usual labels', async () => {
  const board = await newBoard();
  const labels = ['East Total', 'Gesamtergebnis', 'Total général', 'SUM:'];
  const pivot = file(['Name,Score', 'Totally,5', ...labels.map((label) => `${label},5`)]);
  await fails(board.import(pivot, '--column', 'user_id=Name'), /looks like a totals row/, /found 4 bad rows/);
  const summedExport = ['rank,user_id,name,score,achieved_at', '1,total,total,5,2026-01-01T00:00:00Z', ',Total,,5,'];
  await fails(board.import(file(summedExport)), /line 3: .* looks like a totals row/, /found 1 bad row/);
});

test('JSON lines match fields in any case, and name those that are left out', async () => {
  const board = await newBoard();
  const source = file(['\ufeff{"userId":"jj","Name":"Jay","Score":1,"rank":1,"region":"east"}'], 'jsonl');
  assert.match((await succeeds(board.import(source))).stderr, /not importing "region"\./);
  assert.equal((await board.entries())[0].user.name, 'Jay');
});

test('rows that are too old for every window are counted in a note', async () => {
  const board = await newBoard({ windows: [{ key: 'week', rolling: 'P7D' }] });
  const rows = ['user_id,score,at', 'a,5,2020-01-01', 'b,6,2020-02-01', `c,7,${new Date().toISOString()}`];
  const { stderr } = await succeeds(board.import(file(rows), '--operator', 'increment'));
  assert.match(stderr, /2 rows happened too long ago/);
  assert.deepEqual(await board.scores(), ['c=7']);
});

test('--verbatim and --round accept what is otherwise refused', async () => {
  const board = await newBoard({ decimals: 1 });
  await succeeds(board.import(file(['user_id,score', 'total,0.25', '1.0,-0.25']), '--verbatim', '--round'));
  assert.deepEqual(await board.scores(), ['total=0.3', '1.0=-0.3']);
});

test('a file that cannot be imported at all says why', async () => {
  const board = await newBoard();
  await fails(board.import('missing.csv'), /cannot read missing.csv/);
  await fails(board.import('any.csv', '--operator', 'add'), /^rankwire: .*'add'.*set, increment, best\]\n$/);
  await fails(board.import(file('')), /the file is empty/);
  await fails(board.import(file(['user_id,score'])), /no rows to import/);
  await fails(board.import(file(['user_id,Score,SCORE', 'a,1,2'])), /2 columns are headed "score"/);
  await fails(board.import(file(Buffer.from('user_id,score\nJosé,1\n', 'latin1'))), /line 2 is not UTF-8/);
  await fails(board.import(file(['user_id,score,at', 'a,1,2999-01-01'])), /line 2: .* is in the future/);
  await fails(board.import(file(['user_id,score,at', 'a,1,0026-01-01'])), /line 2: .* is not between the years/);
  await fails(board.import(file(['{"user_id":"a","score":1}'])), /--format json/);
  await fails(board.import(file(['{"user_id":"a","score":1}'], 'jsonl'), '--column', 'score=x'), /no column is headed "x"/);
  await fails(board.import(file(['{"user_id":"a","score":1}', '{"user_id":"b"}'], 'jsonl')), /line 2: score is missing/);

  const trending = await newBoard({ windows: [{ key: 'hot', halfLife: 'P1D' }] });
  const negative = file(['user_id,score', 'a,-1']);
  await fails(trending.import(negative), /only --operator increment/);
  await fails(trending.import(negative, '--operator', 'increment'), /line 2: score -1 is negative/);
});

test('--dry-run only checks, and points out what may surprise', async () => {
  const board = await newBoard();
  const { stdout, stderr } = await succeeds(board.import(file(['user_id,score,Team', 'a,1,x', 'a,2,x']), '--dry-run'));
  assert.match(stdout, /Checked 2 rows/);
  assert.match(stderr, /not importing "Team"/);
  assert.match(stderr, /user "a" is on lines 2 and 3/);
  assert.deepEqual(await board.ledger(), []);
});

test('a Redis sorted set keeps its order, its names and its decimal meaning', async (t) => {
  const redis = await startRedis();
  t.after(() => redis.stop());
  await redis.command('ZADD', 'old', 5, 'ra', 5, 'rb', 0.1, 'rc', 2 ** 53, 'rd');
  await redis.command('ZINCRBY', 'old', 0.2, 'rc');
  await redis.command('ZADD', 'old', ...Array.from({ length: 1100 }, (_, index) => [-index, `r${index}`]).flat());
  await redis.command('HSET', 'names', 'rb', 'Bea');

  const board = await newBoard({ decimals: 1 });
  await succeeds(board.import(redis.url, '--sorted-set', 'old', '--names', 'names'));
  const entries = await board.entries();
  assert.deepEqual(entries.map(({ user }) => user.id), (await redis.command('ZREVRANGE', 'old', 0, -1)).split('\n'));
  assert.deepEqual(entries.slice(0, 4).map(({ user, exactScore }) => [user.name, exactScore]), [
    ['rd', '9007199254740992'],
    ['Bea', '5'],
    ['ra', '5'],
    ['rc', '0.3'],
  ]);

  await fails(board.import(redis.url, '--sorted-set', 'names'), /holds a hash/);
  await fails(board.import(redis.url, '--sorted-set', 'absent'), /no key "absent"/);
  await redis.command('ZADD', 'old', 'inf', 'endless');
  await fails(board.import(redis.url, '--sorted-set', 'old'), /position 1: member "endless" has the score inf/);
  assert.match((await succeeds(board.import(redis.url, '--sorted-set', 'old', '--skip-bad-rows'))).stdout, /1,104 rows/);
});

test('a sorted set that changes while it is read is refused', async (t) => {
  const redis = await startRedis();
  const proxy = await TcpProxy.start(redis.url);
  t.after(() => Promise.all([proxy.stop(), redis.stop()]));
  await redis.command('ZADD', 'busy', 1, 'a');
  proxy.onSent = async (chunk) => {
    if (!chunk.includes('ZREVRANGE')) return;
    proxy.stall();
    await redis.command('ZADD', 'busy', 2, 'b');
    proxy.restore();
  };
  const board = await newBoard();
  await fails(board.import(proxy.url, '--sorted-set', 'busy'), /changed while it was read/);
  assert.deepEqual(await board.scores(), []);
});

test('rows apply in order of their dates, and a note counts those that later ones supersede', async () => {
  const board = await newBoard();
  const rows = ['user_id,score,at', 'b,30,2025-03-09', 'b,20,2025-03-01', 'a,30,2025-03-05', 'b,10,2025-02-01'];
  const { stderr } = await succeeds(board.import(file(rows)));
  assert.deepEqual(await board.scores(), ['a=30', 'b=30']);
  assert.match(stderr, /2 rows changed no score in the board's first window, where a score with a later date had been set/);
});

test('with refs, a file that is imported again with edits counts each deal once', async () => {
  const board = await newBoard();
  const asDeals = ['--operator', 'increment', '--column', 'ref=Deal'];
  const january = ['Deal,user_id,score', 'D1,ann,100', 'D2,ann,50', 'D3,bob,70'];
  await succeeds(board.import(file(january), ...asDeals));
  await succeeds(board.import(file(january), ...asDeals));
  assert.deepEqual(await board.scores(), ['ann=150', 'bob=70']);

  await succeeds(board.import(file(['Deal,user_id,score', 'D1,ann,110', 'D2,bob,50', 'D3,bob,70', 'D4,cyd,5']), ...asDeals));
  assert.deepEqual(await board.scores(), ['bob=120', 'ann=110', 'cyd=5']);

  await fails(board.import(file([...january, 'D1,bob,1', ',bob,2']), ...asDeals), /line 5: ref "D1" is on line 2 too/, /line 6: Deal is empty/);
  await fails(board.import(file(['user_id,score', 'ann,1']), ...asDeals), /no column is headed "Deal"/);
  await fails(board.import(file(['{"user_id":"a","score":1,"Deal":"D9"}', '{"user_id":"a","score":1}'], 'jsonl'), ...asDeals), /line 2: ref is missing/);
});

test('a column that is only headed ref names no row', async () => {
  const board = await newBoard();
  await succeeds(board.import(file(['ref,user_id,score', 'Smith,ann,1', 'Smith,bob,2'])));
  assert.deepEqual(await board.scores(), ['bob=2', 'ann=1']);
});

test('an import leaves its ranking loaded', async () => {
  const board = await newBoard();
  await succeeds(board.import(file(['user_id,score', 'a,1', 'b,2'])));
  const { checkIndex } = await server.query(`mutation { checkIndex(board: "${board.id}") { rankings entries } }`);
  assert.deepEqual(checkIndex, { rankings: 1, entries: 2 });
});

test("a banned user's row and one too many for a contest are named by their lines, and the mended file goes through", async () => {
  const board = await newBoard({ maxEntries: 2 });
  await server.query('mutation { saveUser(id: "cheat", user: { name: "Cheat" }) { id } banUser(id: "cheat") { id } }');
  const importing = (...rows) => board.import(file(['user_id,score', ...rows]), '--operator', 'increment');
  await fails(importing('a,1', 'cheat,9'), /refused line 3.*banned/);
  await fails(importing('a,1', 'b,2', 'c,3'), /refused line 4.*BOARD_FULL/);
  await succeeds(importing('a,1', 'b,2'));
  assert.deepEqual(await board.scores(), ['b=2', 'a=1']);
});
