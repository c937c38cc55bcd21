import js from '@eslint/js';
import html from 'eslint-plugin-html';
import globals from 'globals';

export default [
  { ignores: ['target/', 'rankwire-data/', 'web/bundles/'] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  { files: ['**/*.{js,mjs,cjs}', 'scripts/with-stores', 'scripts/bundle'], ignores: ['web/**'], languageOptions: { globals: globals.node } },
  // Browser tests pass functions to the page, where they see its globals.
  { files: ['web/**/*.js', 'tests/browser/**/*.js'], languageOptions: { globals: globals.browser } },
  { files: ['examples/*.html'], plugins: { html }, languageOptions: { globals: globals.browser } },
];
