// Watches one ranking of a board, a page at a time.
import { isRefusal } from '../client/socket.js';
import { fill, h, setText } from '../shared/dom.js';
import { isUnbounded } from '../shared/format.js';
import { live } from './client.js';
import { badge, button, emptyState, enable, row } from './parts.js';
import { periodActions } from './period-actions.js';
import { rankingTable } from './ranking-table.js';
import { remember } from './route.js';
import { scopePicker } from './scope-picker.js';
import { tierCounts } from './tier-counts.js';
import { describeCountsFrom, describeOverall, describePeriod, describeStagesNeeded, hasPeriods } from './words.js';

const PAGE_SIZE = 25;
/** A live query of segments has no offset, so it reaches only as far as one page of the API. */
const MOST_SEGMENTS = 1000;

const ENTRIES = `subscription ($board: ID, $scope: RankingScope, $first: Int, $offset: Int, $moves: Boolean!) {
  top(board: $board, scope: $scope, first: $first, offset: $offset) {
    nodes {
      rank exactScore tiebreaks stageCount achievedAt prize zone previousRank @include(if: $moves)
      user { id name metadata }
    }
    tier tiebreakers totalCount isFinal period { startsAt endsAt }
  }
}`;
const TOTALS = `subscription ($board: ID, $scope: RankingScope, $first: Int, $attribute: String!, $by: Measure!) {
  top: topSegments(board: $board, scope: $scope, first: $first, attribute: $attribute, by: $by) {
    nodes { rank exactScore value memberCount }
    totalCount isFinal period { startsAt endsAt }
  }
}`;

/** @param {number} count */
function lastPageOffset(count) {
  return PAGE_SIZE * Math.max(0, Math.ceil(count / PAGE_SIZE) - 1);
}

/** @param {import('./client.js').StageRules} rules */
function explainOverall(rules) {
  return describeOverall(rules) + (rules.atLeast > 1 ? ` ${describeStagesNeeded(rules)}` : '');
}

/** @type {import('./board.js').Tab} */
export function rankingTab(board, params, signal) {
  // If the window has been removed, its period and page mean nothing in the one that is shown instead.
  const place = !params.window || board.windows.some(({ key }) => key === params.window) ? params : {};
  let periodsAgo = Number(place.ago) || 0;
  let offset = Number(place.offset) || 0;
  let watching = new AbortController();
  signal.addEventListener('abort', () => watching.abort());

  const picker = scopePicker(board, {
    start: params,
    onChange: () => show(periodsAgo, 0),
    guessesSegment: true,
  });
  const earlier = button('‹ Earlier', () => show(periodsAgo + 1, 0), 'repeats');
  const later = button('Later ›', () => show(periodsAgo - 1, 0), 'repeats');
  const previous = button(
    'Previous',
    () => show(periodsAgo, Math.max(0, offset - PAGE_SIZE)),
    'small repeats',
  );
  const next = button('Next', () => show(periodsAgo, offset + PAGE_SIZE), 'small repeats');
  const periods = row(earlier, later);
  const period = h('span', { class: 'muted' });
  const status = h('span', { role: 'status' });
  const overall = h('p', { class: 'muted' }, board.stages && explainOverall(board.stages));
  const groupTitle = h('h2', { class: 'breaks', hidden: true });
  const reach = h('p', { class: 'note' });
  const actions = periodActions(board);
  const results = h('div');
  const count = h('span', { class: 'muted' });

  /** @type {(text: string, tone?: import('./parts.js').Tone) => void} */
  const setStatus = (text, tone) =>
    void (status.textContent !== text && fill(status, !!text && badge(text, tone)));

  /**
   * Takes away all that was said of the last ranking.
   * @param {import('../shared/dom.js').Child} notice
   */
  function showOnly(notice) {
    fill(results, notice);
    fill(period);
    fill(reach);
    fill(count);
    groupTitle.hidden = true;
    actions.hide();
    setStatus('');
  }

  /**
   * @param {number} ago
   * @param {number} from
   */
  function show(ago, from) {
    if (signal.aborted) return;
    const choice = picker.read();
    const { window, stage, attribute, value, totals, groupOf } = choice;
    const rules = board.windows.find(({ key }) => key === window) ?? board.windows[0];
    const periodic = hasPeriods(rules);
    periodsAgo = periodic ? ago : 0;
    offset = from;
    periods.hidden = !periodic;
    overall.hidden = !board.stages || !!stage;
    enable(earlier, periodsAgo < (rules.keepPeriods ?? Infinity));
    enable(later, periodsAgo > 0);
    enable(previous, offset > 0);
    remember({ board: board.id, ...choice, ago: String(periodsAgo || ''), offset: String(offset || '') });
    picker.offerSegments(periodsAgo || undefined);

    watching.abort();
    watching = new AbortController();
    // The space stays until the new rows come, so that the buttons below do not jump.
    results.style.minHeight = `${results.offsetHeight}px`;
    if (attribute && !value) return showOnly(emptyState(`Choose a ${attribute}`, 'Type one under Segment.'));
    if (groupOf === '') return showOnly(emptyState('Choose a user', 'Type their id under Group of.'));
    showOnly(undefined);

    const shown = { ...choice, periodsAgo };
    let table = rankingTable(board, shown, []);
    const { countsFrom } = rules;
    const segment = value && { attribute, value };
    const scope = { window, periodsAgo: periodsAgo || undefined, stage, segment, groupOf };
    const paging = totals
      ? { attribute: totals, by: choice.by ? 'AVERAGE' : 'SUM', first: offset + PAGE_SIZE }
      : { first: PAGE_SIZE, offset, moves: !!rules.history };
    live(watching.signal, {
      query: totals ? TOTALS : ENTRIES,
      variables: { board: board.id, scope, ...paging },
      onData({ top }) {
        results.style.minHeight = '';
        const nodes = top.nodes.slice(totals ? offset : 0);
        if (!nodes.length && offset > 0) return show(periodsAgo, lastPageOffset(top.totalCount));
        const { tiebreakers = [] } = top;
        if (String(tiebreakers) !== String(table.tiebreakers)) table = rankingTable(board, shown, tiebreakers);
        groupTitle.hidden = !top.tier;
        setText(groupTitle, top.tier ? `${top.tier} group` : '');
        if (groupOf && !top.tier)
          fill(results, emptyState('No group in this period', 'A user gets one with their first score of a period.'));
        else if (!nodes.length)
          fill(results, emptyState('No scores here yet', 'They appear as soon as they are written.'));
        else if (table.element.parentNode !== results) fill(results, table.element);
        table.draw(nodes);
        if (top.isFinal) setStatus('Final', 'accent');
        else setStatus(periodsAgo ? 'Ended' : 'Live', periodsAgo ? undefined : 'good');
        actions.show({ window: rules, period: top.period, isPast: periodsAgo > 0, isFinal: top.isFinal });
        const isFirstSeason = top.period && isUnbounded(top.period.startsAt);
        enable(earlier, !isFirstSeason && periodsAgo < (rules.keepPeriods ?? Infinity));
        setText(period, top.period ? describePeriod(top.period, board.timeZone) : '');
        const isPartial = countsFrom && !(Date.parse(top.period?.startsAt) > Date.parse(countsFrom));
        setText(reach, isPartial ? describeCountsFrom(countsFrom) : '');
        const [first, last, all] = [offset + 1, offset + nodes.length, top.totalCount].map((n) =>
          n.toLocaleString(),
        );
        setText(count, nodes.length ? `${first}–${last} of ${all}` : '');
        enable(next, offset + PAGE_SIZE < Math.min(top.totalCount, totals ? MOST_SEGMENTS : Infinity));
      },
      onFailure(failure) {
        if (isRefusal(failure)) {
          showOnly(emptyState('This ranking cannot be shown', failure.message));
          enable(next, false);
          return;
        }
        if (!results.hasChildNodes()) fill(results, emptyState('Not loaded yet', failure.message));
        setStatus('Reconnecting…', 'warn');
      },
    });
  }

  show(periodsAgo, offset);
  const ranking = h(
    'section',
    { class: 'panel stack' },
    h('div', { class: 'toolbar' }, ...picker.fields, periods, h('div', { class: 'row end' }, period, status)),
    actions.element,
    overall,
    reach,
    groupTitle,
    results,
    h('div', { class: 'row spread' }, count, row(previous, next)),
  );
  if (!board.league || !board.access.manageScores) return ranking;
  return h('div', { class: 'stack' }, tierCounts(board, signal), ranking);
}
