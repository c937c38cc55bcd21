import assert from 'node:assert/strict';
import { test } from 'node:test';
import { eventually } from '../support/process.js';
import { fails, file, manyRows, newBoard, relay, server, succeeds } from './support.js';

const linesOf = (text) => text.trimEnd().split('\n');
const withoutTimes = (text) => linesOf(text).map((line) => line.replace(/,[^,]*$/, ''));
const set = (userId, value, user, more) => ({
  userId,
  value,
  operator: 'SET',
  options: { user: { name: userId, ...user }, ...more },
});

test('ranks follow the tie rule, and ties the order in which they were reached', async () => {
  for (const [ties, ranks] of Object.entries({ EARLIEST: [1, 2, 3, 4], SHARED: [1, 2, 2, 4], DENSE: [1, 2, 2, 3] })) {
    const board = await newBoard({ ties });
    await board.apply([set('z', 7), set('m', -4.5), set('a', 7), set('k', 9)]);
    const rows = ['k,k,9', 'z,z,7', 'a,a,7', 'm,m,-4.5'].map((row, index) => `${ranks[index]},${row}`);
    assert.deepEqual(withoutTimes(await board.export()), ['rank,user_id,name,score', ...rows]);
  }
});

test('importing an export gives the same entries, and no cell is a formula', async () => {
  const settings = { ties: 'SHARED', tiebreakers: [{ name: 'rank', order: 'LOWEST_FIRST' }], segmentBy: ['=team'] };
  const texts = ['=1+1', '+1', '-1', '@a', "'=b", "'t Hooft", ' padded ', 'a;=2', '\t=3', 'x,"y"\r\nz', 'O\u0308', 'Total', '1.0'];
  const values = ['1.234', '-1.234', '9223372036854775.807', '1.234'];
  const changes = texts.map((text, index) => {
    // Ids and attributes may hold control characters, and names may not.
    const user = { name: text.replace(/[\t\r\n]/g, ' '), metadata: { avatar: text }, attributes: [{ name: '=team', value: text }] };
    return set(text, values[index % 4], user, { tiebreaks: [values[index % 3]], metadata: [index] });
  });
  const original = await newBoard(settings);

  for (const format of ['csv', 'jsonl']) {
    await original.apply(changes);
    const entries = await original.entries();
    const exported = await original.export('--format', format);
    for (const id of texts) await server.query('mutation($id: ID!) { removeUser(id: $id) }', { id });
    const copy = await newBoard(settings);
    await succeeds(copy.import(file(exported, format)));

    if (format === 'csv') {
      const cells = exported.split(/[,;\t\r\n]/).map((cell) => cell.replace(/^"/, ''));
      assert.deepEqual(cells.filter((cell) => /^\s*[=+@-]/.test(cell) && cell !== '-1.234'), []);
      assert.deepEqual(withoutTimes(await copy.export()), withoutTimes(exported));
      for (const entry of entries) entry.metadata = entry.user.metadata = null;
    } else {
      assert.match(exported, /"score":9223372036854775.807,"tiebreaks":\[9223372036854775.807\]/);
    }
    assert.deepEqual(await copy.entries(), entries, format);
  }
});

test('any window, period or segment can be exported, and segment totals', async () => {
  const board = await newBoard({ windows: [{ key: 'all' }, { key: 'year', every: 'YEAR' }], segmentBy: ['region'] });
  const rows = ['ea,10,east,2020-06-01', 'eb,20,east,2021-06-01', 'wa,25,west,2020-06-01'];
  await succeeds(board.import(file(['user_id,score,region,at', ...rows])));
  const ids = async (...args) => linesOf(await board.export(...args)).slice(1).map((line) => line.split(',')[1]);

  assert.deepEqual(await ids(), ['wa', 'eb', 'ea']);
  assert.deepEqual(await ids('--segment', 'region=east'), ['eb', 'ea']);
  assert.deepEqual(await ids('--window', 'year', '--at', '2020-01-01T00:00:00Z'), ['wa', 'ea']);
  assert.deepEqual(await ids('--window', 'year', '--at', '2021-12-31'), ['eb']);
  assert.deepEqual(await ids('--window', 'year', '--periods-ago', '100'), []);
  assert.equal(await board.export('--totals', 'region', '--bom'), '\ufeffrank,region,score,members\n1,east,30,2\n2,west,25,1\n');
  assert.deepEqual(JSON.parse(linesOf(await board.export('--totals', 'region', '--format', 'jsonl'))[0]), {
    rank: 1,
    value: 'east',
    score: 30,
    members: 2,
  });
  const { stdout } = await fails(board.run(['export', '--window', 'decade']), /decade.*BAD_USER_INPUT/);
  assert.equal(stdout, '');
});

test('each user comes once, in order, while writes turn the board over', async () => {
  const count = 2500;
  const board = await newBoard({ windows: [{ key: 'year', every: 'YEAR' }] });
  await succeeds(board.import(file(manyRows(count, (index) => index))));

  let exported;
  const exporting = board.export('--format', 'jsonl').finally(() => (exported = true));
  for (let round = 1; !exported; round++) {
    const moves = Array.from({ length: 50 }, (_, index) => (round * 50 + index * 49) % count);
    await board.apply(moves.map((user) => set(`u${user}`, round * (user % 2 ? 1e4 : -1e4))));
  }
  const rows = linesOf(await exporting).map((line) => JSON.parse(line));
  assert.equal(rows.length, count);
  assert.equal(new Set(rows.map((row) => row.user_id)).size, count);
  assert.ok(rows.every((row, index) => row.rank === index + 1 && row.score <= (rows[index - 1] ?? row).score));
});

test('an export writes nothing if the rules change before or between its pages', async (t) => {
  const board = await newBoard();
  await succeeds(board.import(file(manyRows(1001))));
  const changes = [[1, { segmentBy: ['region'] }], [2, { decimals: 1 }], [2, { ties: 'DENSE' }]];
  for (const [beforePage, settings] of changes) {
    let page = 0;
    const url = await relay(t, async ({ query }, forward) => {
      if (query.includes('entriesByUser') && ++page === beforePage) {
        await board.update(settings);
        const state = `{ board(id: "${board.id}") { rebuild { progress } } }`;
        await eventually(async () => assert.equal((await server.query(state)).board.rebuild, null));
      }
      return forward();
    });
    const { stdout } = await fails(board.run(['export', '--bom'], { url }), /got new rules.*Run the export again/);
    assert.equal(stdout, '');
  }
  assert.equal(linesOf(await board.export()).length, 1002);
});

test('an ended period is exported with the segments that it ended in', async () => {
  const board = await newBoard({ segmentBy: ['region'], windows: [{ key: 'month', every: 'MONTH' }] });
  const attributes = [{ name: 'region', value: 'east' }, { name: 'desk', value: '7' }];
  await board.apply([set('mover', 5, { attributes }, { at: '2025-12-10T00:00:00Z' })]);
  await server.query('mutation { saveUser(id: "mover", user: { attributes: [{ name: "region", value: "west" }] }) { id } }');

  const december = ['--at', '2025-12-10', '--segment', 'region=east'];
  assert.deepEqual(withoutTimes(await board.export(...december)), ['rank,user_id,name,score,region', '1,mover,mover,5,east']);
  assert.deepEqual(JSON.parse(await board.export(...december, '--format', 'jsonl')).attributes, { region: 'east', desk: '7' });
});
