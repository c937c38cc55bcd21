// Signs in, draws the frame, and shows the page that the address names.
import { assign, fill, h } from '../shared/dom.js';
import { fragmentToken } from '../shared/fragment.js';
import {
  forgetToken,
  saveToken,
  sessionToken,
  signOutEverywhere,
  whenTokenMayChange,
} from '../shared/session.js';
import { signInForm } from '../shared/sign-in.js';
import { boardView, TABS } from './board.js';
import { boardsView } from './boards.js';
import { endSession, isOutage, resumeSession, RETRY_MS, session } from './client.js';
import { focusPlace, placeOf } from './focus.js';
import { button, emptyState, ignoreDoubleClicks, messageOf, toasts } from './parts.js';
import { currentRoute, link, refresh } from './route.js';
import { newBoardView } from './settings.js';
import { tokensView } from './tokens.js';
import { userView } from './user.js';
import { usersView } from './users.js';

/** @typedef {import('./route.js').View} View */

/** @type {Map<string, View>} */
const VIEWS = new Map([
  ['boards', boardsView],
  ['new-board', newBoardView],
  ['users', usersView],
  ['user', userView],
  ['tokens', tokensView],
]);
for (const { page } of TABS) VIEWS.set(page, boardView);

/** The section of each page that is not about boards. */
const SECTIONS = new Map([
  ['users', 'Users'],
  ['user', 'Users'],
  ['tokens', 'Tokens'],
]);

const main = h('main', { tabindex: -1 });
const nav = h('nav', { 'aria-label': 'Sections' });
/** Ends the live queries of the page on screen. */
let pageLife = new AbortController();

function closeDialogs() {
  for (const dialog of document.querySelectorAll('dialog')) dialog.close();
}

async function showPage() {
  pageLife.abort();
  pageLife = new AbortController();
  const { signal } = pageLife;
  const { page, params } = currentRoute();
  const section = SECTIONS.get(page) ?? 'Boards';
  for (const item of nav.children) assign(item, { 'aria-current': item.textContent === section && 'page' });
  assign(main, { 'aria-busy': 'true' });

  const view = VIEWS.get(page) ?? boardsView;
  const { title, content } = await view(params, signal).catch((error) => errorPage(error, signal));
  if (signal.aborted) return;
  document.title = `${title} · Rankwire`;
  const place = placeOf(document.activeElement);
  assign(fill(main, ...content), { 'aria-busy': null });
  focusPlace(place);
}

/**
 * @param {unknown} error
 * @param {AbortSignal} signal
 */
function errorPage(error, signal) {
  if (isOutage(error)) setTimeout(() => signal.aborted || refresh(), RETRY_MS);
  const notice = emptyState('This page could not be shown', messageOf(error), button('Try again', refresh));
  return { title: 'Error', content: [notice] };
}

function showFrame() {
  fill(
    nav,
    h('a', { href: link('boards') }, 'Boards'),
    session.manageUsers && h('a', { href: link('users') }, 'Users'),
    session.administer && h('a', { href: link('tokens') }, 'Tokens'),
    h('a', { href: 'graphiql' }, 'GraphiQL'),
  );
  const signOut = () => {
    signOutEverywhere();
    showSignIn('');
  };
  const bar = h(
    'header',
    { class: 'bar' },
    h(
      'a',
      { class: 'brand', href: link('boards') },
      h('img', { src: 'assets/icon.svg', alt: '' }),
      'Rankwire',
    ),
    nav,
    h('span', { class: 'viewer muted' }, session.name),
    button('Sign out', signOut, 'small'),
  );
  fill(document.body, bar, fill(main), fill(toasts));
}

/** @param {string} problem */
function showSignIn(problem) {
  endSession();
  pageLife.abort();
  const onToken = (/** @type {string} */ token) => {
    saveToken(token);
    start();
  };
  document.title = 'Sign in · Rankwire';
  fill(
    document.body,
    h('main', { class: 'gate' }, signInForm({ title: 'Sign in to Rankwire', problem, onToken })),
  );
}

async function start() {
  pageLife.abort();
  fill(document.body);
  try {
    if (!(await resumeSession())) return showSignIn('');
  } catch (error) {
    return showSignIn(messageOf(error));
  }
  showFrame();
  await showPage();
}

session.onEnded = (reason) => {
  forgetToken();
  showSignIn(reason);
};
whenTokenMayChange(() => sessionToken() !== session.token && start());
ignoreDoubleClicks();
addEventListener('hashchange', (event) => {
  // A refresh is not a move, and keeps the reader's place and whatever dialog they are typing in.
  if (event.newURL) {
    closeDialogs();
    scrollTo(0, 0);
  }
  if (fragmentToken()) start();
  else if (main.isConnected) showPage();
});
start();
