// The game client as its users get it: packed for npm, and served as one module.
import assert from 'node:assert/strict';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { output, run, tempDir } from '../support/process.js';
import { ROOT } from '../support/server.js';
import { serve } from './fixtures.js';

const server = await serve();
const guide = readFileSync(path.join(ROOT, 'docs/five-minutes.md'), 'utf8');
await server.query(/```graphql\n(.*?)```/s.exec(guide)[1]);

const project = tempDir('project');
const write = (file, text) => writeFileSync(path.join(project, file), text);
const npm = (...args) => output('npm', [...args, '--offline', '--cache', tempDir('npm')], { cwd: project });
write('package.json', '{ "type": "module" }');
await npm('install', '--no-audit', `./${await npm('pack', '--silent', path.join(ROOT, 'web/client'))}`);

const GAME = `
  import { Rankwire, RankwireError, type Ranking } from 'rankwire';
  const rankwire = new Rankwire('${server.url}');
  await rankwire.signInGuest('Ada');
  const { score, rank } = await rankwire.submit('highscores', 42, { metadata: { level: 3 } });
  const ranking = await new Promise<Ranking>((show) => rankwire.watch({ board: 'highscores', aroundMe: 0 }, show));
  const refusal = await rankwire.submit('highscores', -1).catch((error) => error instanceof RankwireError && error.code);
  console.log(JSON.stringify([score, rank, ranking.entries[0]?.user.name, refusal]));
  rankwire.close();
`;

const TYPES = `
  import { Rankwire, type RankwireError } from 'rankwire';
  import { usePlayer, useRanking } from 'rankwire/react';
  const rankwire = new Rankwire(new URL('https://scores.example'), { storage: sessionStorage });
  await rankwire.signIn(async () => 'jwt', { name: 'Ada' });
  export const count: number = useRanking(rankwire, { board: 'a', top: 3, scope: { periodsAgo: 1 } }).totalCount;
  export const data: { a: 1 } = await rankwire.request<{ a: 1 }>('{ a }');
  // @ts-expect-error: no such operator
  rankwire.submit('a', 1, { operator: 'max' });
  // @ts-expect-error: one view or the other
  rankwire.watch({ board: 'a', top: 3, aroundMe: 1 }, () => {});
  // @ts-expect-error: a rank may be null
  (await rankwire.submit('a', 1)).rank.toFixed();
  // @ts-expect-error: nobody may be signed in
  usePlayer(rankwire).name;
  // @ts-expect-error: data is unknown until it is given a type
  (await rankwire.request('{ a }')).a;
  // @ts-expect-error: no such code
  export const isLost = (error: RankwireError) => error.code === 'LOST';
`;

for (const [module, moduleResolution] of [['nodenext', 'nodenext'], ['preserve', 'bundler']]) {
  test(`the package passes tsc --strict with ${moduleResolution} resolution`, async () => {
    write('game.ts', GAME);
    write('types.ts', TYPES);
    const flags = ['--strict', '--noEmit', '--target', 'es2023', '--module', module, '--moduleResolution', moduleResolution];
    const { code, stdout } = await run(path.join(ROOT, 'node_modules/.bin/tsc'), [...flags, 'game.ts', 'types.ts'], { cwd: project });
    assert.equal(code, 0, stdout);
  });
}

test('the package runs in Node without a warning, and lets the process end', async () => {
  write('game.ts', GAME);
  const { code, stdout, stderr } = await run(process.execPath, ['game.ts'], { cwd: project });
  assert.deepEqual({ code, stdout, stderr }, { code: 0, stdout: '[42,1,"Ada","OUT_OF_RANGE"]\n', stderr: '' });
});

test('the package brings no other, and its hooks render on a server once React is there', async () => {
  const { packages } = JSON.parse(readFileSync(path.join(project, 'package-lock.json')));
  assert.deepEqual(Object.keys(packages), ['', 'node_modules/rankwire']);
  for (const name of ['react', 'react-dom']) symlinkSync(path.join(ROOT, 'node_modules', name), path.join(project, 'node_modules', name));
  const input = `
    import { createElement } from 'react';
    import { renderToString } from 'react-dom/server';
    import { Rankwire } from 'rankwire';
    import { usePlayer, useRanking } from 'rankwire/react';
    const rankwire = new Rankwire('${server.url}');
    console.log(renderToString(createElement(() => usePlayer(rankwire) + ' ' + useRanking(rankwire, { board: 'a' }).status)));
  `;
  assert.equal(await output(process.execPath, ['--input-type=module'], { cwd: project, input }), 'null loading');
});

test('the served module is under 6 KB gzipped, and has its types beside it', async (t) => {
  const response = await fetch(`${server.url}/client.js`, { headers: { 'accept-encoding': 'gzip' } });
  const size = Number(response.headers.get('content-length'));
  t.diagnostic(`${size} bytes gzipped`);
  assert.ok(size > 0 && size < 6000, `${size} bytes`);

  const served = await import(`data:text/javascript,${encodeURIComponent(await response.text())}`);
  assert.deepEqual(Object.keys(served), ['Rankwire', 'RankwireError']);
  const types = await (await fetch(`${server.url}/client.d.ts`)).text();
  assert.equal(types, readFileSync(path.join(project, 'node_modules/rankwire/index.d.ts'), 'utf8'));
});

test('the types name every error code of the docs', () => {
  const read = (file) => readFileSync(path.join(ROOT, file), 'utf8');
  const [table] = /\| Code \| Meaning[^]*?\n\n/.exec(read('docs/limits.md'));
  const [union] = /type ErrorCode =[^;]*/.exec(read('web/client/index.d.ts'));
  assert.deepEqual(new Set(union.match(/(?<=')[A-Z_]+/g)), new Set(['OFFLINE', ...table.match(/(?<=^\| `)\w+/gm)]));
});
