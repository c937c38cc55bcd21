// The types that the server gives out for the widget, in projects that each have one framework.
import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { run, tempDir } from '../support/process.js';
import { NODE_MODULES, useWorld } from './support.js';

const world = useWorld();

/** `prefix` is what the framework wants before the widget's own attributes. */
const goodUse = (prefix) => `
  import type { RankwireWords } from './widget';
  const words: RankwireWords = { live: 'Direkt', members: { one: 'Ein Mitglied', other: '{count} Mitglieder' } };
  addEventListener('rankwire-state', ({ detail }) => detail.code?.toLowerCase());
  export const widget = (
    <rankwire-board id="top" class="wide" ${prefix}board="sales" ${prefix}rows={5} ${prefix}periods-ago="1"
      ${prefix}words={JSON.stringify(words)}>
      <p>Nichts</p>
    </rankwire-board>
  );`;

/** One mistake a line. */
const badUses = (prefix) => [
  `export const value = <rankwire-board ${prefix}theme="purple" />;`,
  `export const count = <rankwire-board ${prefix}rows="many" />;`,
  'export const name = <rankwire-board bord="sales" />;',
  "addEventListener('rankwire-state', ({ detail }) => detail.state === 'lost');",
];

/** The name of each one's package of types in a project, and here. */
const FRAMEWORKS = {
  'React 18': { jsxImportSource: 'react', name: '@types/react', installedAs: '@types/react-18' },
  'React 19': { jsxImportSource: 'react', name: '@types/react' },
  Preact: { jsxImportSource: 'preact', name: 'preact' },
  'Solid 1': { jsxImportSource: 'solid-js', name: 'solid-js', installedAs: 'solid-js-1', prefix: 'attr:' },
  'Solid 2': { jsxImportSource: '@solidjs/web', name: '@solidjs/web' },
  Vue: { jsxImportSource: 'vue', name: 'vue' },
};

async function servedTypes() {
  const response = await fetch(`${world.server.url}/widget.d.ts`);
  assert.equal(response.status, 200);
  return response.text();
}

for (const [framework, { jsxImportSource, name, installedAs = name, prefix = '' }] of Object.entries(
  FRAMEWORKS,
)) {
  test(`in ${framework}, tsc accepts a good use of the widget and finds each mistake`, async () => {
    const project = tempDir('types');
    const link = path.join(project, 'node_modules', name);
    mkdirSync(path.dirname(link), { recursive: true });
    symlinkSync(path.join(NODE_MODULES, installedAs), link);
    const compilerOptions = {
      strict: true,
      noEmit: true,
      jsx: 'preserve',
      module: 'preserve',
      jsxImportSource,
    };
    for (const [file, text] of Object.entries({
      'tsconfig.json': JSON.stringify({ compilerOptions }),
      'widget.d.ts': await servedTypes(),
      'good.tsx': goodUse(prefix),
      'bad.tsx': badUses(prefix).join('\n'),
    })) {
      writeFileSync(path.join(project, file), text);
    }

    const { stdout } = await run(path.join(NODE_MODULES, '.bin/tsc'), ['--pretty', 'false'], {
      cwd: project,
    });
    const faultyLines = stdout.match(/^\S+\(\d+(?=,)/gm);
    assert.deepEqual(
      faultyLines,
      badUses(prefix).map((_, index) => `bad.tsx(${index + 1}`),
      stdout,
    );
  });
}

test('the types name every attribute that the widget follows', async (t) => {
  const page = await world.openWidget(t, await world.board());
  const observed = await page.evaluate("customElements.get('rankwire-board').observedAttributes");
  const [declaration] = /interface RankwireAttributes \{[^]*?\n\}/.exec(await servedTypes());
  // The style sheet follows `theme`.
  assert.deepEqual(declaration.match(/[\w-]+(?='?\?:)/g).sort(), [...observed, 'theme'].sort());
});
