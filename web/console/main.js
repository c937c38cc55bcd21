// Signs in, draws the frame, and shows the page that the address names.
import { assign, fill, h } from '../shared/dom.js';
import { fragmentToken } from '../shared/fragment.js';
import { saveToken } from '../shared/session.js';
import { signInForm } from '../shared/sign-in.js';
import { boardView } from './board.js';
import { boardsView } from './boards.js';
import { resumeSession, session } from './client.js';
import { embedTab } from './embed-builder.js';
import { activityTab } from './ledger.js';
import { button, emptyState, messageOf, toasts } from './parts.js';
import { rankingTab } from './ranking.js';
import { currentRoute, link, refresh } from './route.js';
import { newBoardView, settingsTab } from './settings.js';
import { tokensView } from './tokens.js';
import { userView } from './user.js';
import { usersView } from './users.js';

/** @type {Map<string, import('./route.js').View>} */
const VIEWS = new Map([
  ['boards', boardsView],
  ['new-board', newBoardView],
  ['ranking', boardView(rankingTab)],
  ['activity', boardView(activityTab)],
  ['embed', boardView(embedTab)],
  ['settings', boardView(settingsTab)],
  ['users', usersView],
  ['user', userView],
  ['tokens', tokensView],
]);
/** The section of each page that is not about boards. */
const SECTIONS = new Map([
  ['users', 'Users'],
  ['user', 'Users'],
  ['tokens', 'Tokens'],
]);

const main = h('main', { tabindex: -1 });
const nav = h('nav', { 'aria-label': 'Sections' });
let visit = new AbortController();

function leavePage() {
  visit.abort();
  visit = new AbortController();
  for (const dialog of document.querySelectorAll('dialog')) dialog.remove();
}

async function showPage() {
  leavePage();
  const { signal } = visit;
  const { page, params } = currentRoute();
  const section = SECTIONS.get(page) ?? 'Boards';
  for (const item of nav.children) assign(item, { 'aria-current': item.textContent === section && 'page' });
  assign(main, { 'aria-busy': 'true' });

  const { title, content } = await (VIEWS.get(page) ?? boardsView)(params, signal).catch((error) => ({
    title: 'Error',
    content: [emptyState('This page could not be shown', messageOf(error), button('Try again', refresh))],
  }));
  if (signal.aborted) return;
  document.title = `${title} · Rankwire`;
  assign(fill(main, ...content), { 'aria-busy': null }).focus({ preventScroll: true });
}

function showFrame() {
  fill(
    nav,
    h('a', { href: link('boards') }, 'Boards'),
    session.managesUsers && h('a', { href: link('users') }, 'Users'),
    session.isAdmin && h('a', { href: link('tokens') }, 'Tokens'),
    h('a', { href: 'graphiql' }, 'GraphiQL'),
  );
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
    button('Sign out', () => signOut(''), 'small'),
  );
  fill(document.body, bar, fill(main), toasts);
}

/** @param {string} problem */
function showSignIn(problem) {
  leavePage();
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

/** @param {string} reason */
function signOut(reason) {
  saveToken((session.token = ''));
  showSignIn(reason);
}

async function start() {
  try {
    if (!(await resumeSession())) return showSignIn('');
  } catch (error) {
    return showSignIn(messageOf(error));
  }
  showFrame();
  await showPage();
}

session.onEnded = signOut;
addEventListener('hashchange', (event) => {
  // A refresh is not a move, and keeps the reader's place.
  if (event.newURL) scrollTo(0, 0);
  if (fragmentToken()) start();
  else if (main.isConnected) showPage();
});
start();
