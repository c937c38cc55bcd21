// A player can't make other people's browsers call a host of the player's choosing. No test fetches these URLs.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { APPLY, codeOf, createBoard, serve, signIn } from '../clients/fixtures.js';
import { rankwire } from '../support/server.js';

const strict = await serve();
const listing = await serve({ 'avatar-hosts': 'CDN.example, *.photos.example,bücher.example' });

const SAVE = 'mutation($id: ID!, $metadata: JSON) { saveUser(id: $id, user: { name: "Mia", metadata: $metadata }) { id } }';
const player = (server, userId) => signIn(server, { role: 'PLAYER', userId });
const save = async (caller, id, metadata) => codeOf(await caller.request(SAVE, { id, metadata }));

async function assertOutcome(expected, server, avatars) {
  const mia = await player(server, 'mia');
  for (const avatar of avatars) assert.equal(await save(mia, 'mia', { avatar }), expected, JSON.stringify(avatar));
}

test('by default a player sets no avatar on any host, however it is spelled', async () => {
  await assertOutcome('FORBIDDEN', strict, [
    'https://spy.example/a.png',
    'HTTP://SPY.EXAMPLE',
    ' \thttps://spy.example',
    'ht\ntps://spy.example',
    'https:spy.example',
    'https:\\\\spy.example',
    '//spy.example/a.png',
    '/\\spy.example/a.png',
    'https://[2001:db8::1]/a.png',
    'file://spy.example/a.png',
  ]);
  await assertOutcome('BAD_USER_INPUT', strict, ['https://spy example/a.png']);
});

test('an avatar that names no host is allowed', async () => {
  await assertOutcome('OK', strict, ['🦊', '#️⃣', 'fox', '/avatars/7.png', 'preset:7', 'data:image/png;base64,AAAA', '', 7, null]);
});

test('a listed host is allowed, and none that only looks like it', async () => {
  await assertOutcome('OK', listing, ['https://cdn.example/a.png', 'https://CDN.example:8443/a', 'https://eu.photos.example/a', 'https://bücher.example/a']);
  await assertOutcome('FORBIDDEN', listing, [
    'https://cdn.example.spy.example/a',
    'https://cdn.example@spy.example/a',
    'https://spy.example\\@cdn.example/a',
    'https://spy.example#@cdn.example/a',
    'https://sub.cdn.example/a',
    'https://spyphotos.example/a',
  ]);
});

test('* allows every host', async (t) => {
  await assertOutcome('OK', await serve({ 'avatar-hosts': '*' }, t), ['https://any.example/a.png']);
});

test('no other key of the metadata hides the avatar from the check', async () => {
  const metadata = { '$serde_json::private::RawValue': '1', avatar: 'https://spy.example/a.png' };

  assert.notEqual(await save(await player(strict, 'zoe'), 'zoe', metadata), 'OK');
});

test('a score write that brings such an avatar is refused whole, and names the setting', async () => {
  const board = await createBoard(strict, 'game', { visibility: 'PUBLIC', players: { operators: ['INCREMENT'] } });
  const user = { name: 'New', metadata: { avatar: 'https://spy.example/a.png' } };

  const reply = await (await player(strict, 'new')).request(APPLY, { changes: [{ board, userId: 'new', value: 1, options: { user } }] });

  assert.equal(codeOf(reply), 'FORBIDDEN');
  assert.match(reply.errors[0].message, /"spy\.example".*RANKWIRE_AVATAR_HOSTS/);
  assert.deepEqual(await strict.query('{ top(board: "game") { totalCount } }'), { top: { totalCount: 0 } });
});

test('a backend sets any avatar, which its player may keep but not alter', async () => {
  const avatar = 'https://backend.example/ann.png';
  const ann = await player(strict, 'ann');
  assert.equal(await save(await signIn(strict, { role: 'WRITER' }), 'ann', { avatar }), 'OK');

  assert.equal(await save(ann, 'ann', { level: 2, avatar }), 'OK');
  assert.equal(await save(ann, 'ann', { avatar: `${avatar}?other` }), 'FORBIDDEN');
});

test('a list that holds something other than hosts stops the start', async () => {
  for (const host of ['https://cdn.example', 'cdn.example/avatars', 'cdn.*.example']) {
    const { code, stderr } = await rankwire(['serve'], { ...strict.settings, 'avatar-hosts': host });

    assert.notEqual(code, 0);
    assert.match(stderr, /RANKWIRE_AVATAR_HOSTS.*give a host/);
  }
});
