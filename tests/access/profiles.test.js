// What the operator lets players put in their profiles: blocked words, and attributes of their own.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { codeOf, createBoard, serve, signIn } from '../clients/fixtures.js';
import { tempDir } from '../support/process.js';

const list = path.join(tempDir(), 'blocked.txt');
writeFileSync(list, '\uFEFFNitwit\r\n\r\nbig oaf\r\n');
const server = await serve({ 'blocked-words': list, 'player-attributes': 'country' });
await createBoard(server, 'arcade', { segmentBy: ['country'], players: { operators: ['BEST'], guests: true } });

const SAVE = 'mutation($id: ID!, $user: UserInput!) { saveUser(id: $id, user: $user) { id } }';
const SCORE = `mutation($id: ID!, $user: UserInput!) {
  submitBestScore(board: "arcade", userId: $id, score: 1, options: { user: $user }) { score } }`;

test('a blocked word is refused wherever a player chooses a name, however it is spelled', async () => {
  const player = await signIn(server, { role: 'PLAYER', userId: 'mia' });
  for (const name of ['NITWIT', 'n i t w i t', 'N1tw1t', 'nіtwіt', 'BigOaf']) {
    assert.equal(codeOf(await server.as().request('mutation($name: String!) { signInGuest(name: $name) { secret } }', { name })), 'BAD_USER_INPUT');
    for (const query of [SAVE, SCORE]) {
      for (const user of [{ name }, { defaultName: name }]) assert.equal(codeOf(await player.request(query, { id: 'mia', user })), 'BAD_USER_INPUT', name);
    }
  }
  assert.equal(codeOf(await player.request(SAVE, { id: 'mia', user: { name: 'Mia' } })), 'OK');
});

test('a backend may give any name, and its player may keep it', async () => {
  const player = await signIn(server, { role: 'PLAYER', userId: 'ann' });
  await server.query(SAVE, { id: 'ann', user: { name: 'Ann Nitwit' } });

  assert.equal(codeOf(await player.request(SCORE, { id: 'ann', user: { name: 'Ann Nitwit' } })), 'OK');
});

test('a player sets the attributes that are listed, and no others', async () => {
  const player = await signIn(server, { role: 'PLAYER', userId: 'zoe' });
  const user = (name) => ({ name: 'Zoe', attributes: [{ name, value: 'NZ' }] });

  await player.query(SCORE, { id: 'zoe', user: user('country') });
  const { topSegments } = await player.query('{ topSegments(board: "arcade", attribute: "country") { nodes { value } } }');
  assert.deepEqual(topSegments.nodes, [{ value: 'NZ' }]);
  const { errors } = await player.request(SAVE, { id: 'zoe', user: user('team') });
  assert.equal(errors[0].extensions.code, 'FORBIDDEN');
  assert.match(errors[0].message, /"team".*RANKWIRE_PLAYER_ATTRIBUTES/);
});
