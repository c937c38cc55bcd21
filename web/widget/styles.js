// Sizes are in em, so that the host's font-size scales the whole widget.

/** @param {string[]} colors */
const palette = ([background, text, muted, border, accent, up, down, tint, ink]) => `
  --background: var(--rankwire-background, ${background});
  --text: var(--rankwire-text, ${text});
  --muted: var(--rankwire-muted, ${muted});
  --border: var(--rankwire-border, ${border});
  --accent: var(--rankwire-accent, ${accent});
  --up: var(--rankwire-up, ${up});
  --down: var(--rankwire-down, ${down});
  --tint: ${tint};
  --ink: ${ink};
`;
const LIGHT = palette([
  '#fff',
  '#171a26',
  '#646b80',
  '#e5e7ef',
  '#5548e8',
  '#0b8a55',
  '#d6384b',
  '55% 92%',
  '28%',
]);
const DARK = palette([
  '#161923',
  '#eef0f7',
  '#98a0b6',
  '#2a2f40',
  '#9d95ff',
  '#3fd694',
  '#ff7686',
  '26% 24%',
  '82%',
]);

export const STYLES = `
:host {
  display: block;
  min-width: 0;
  max-width: 100%;
  container-type: inline-size;
  contain-intrinsic-inline-size: 26em;
  font-family: var(--rankwire-font, Inter, system-ui, sans-serif);
}
:host([hidden]), [hidden], [part]:empty:not([part=move]) { display: none !important; }
[part=card] { ${LIGHT} }
:host([theme=dark]) [part=card] { ${DARK} }
@media (prefers-color-scheme: dark) { :host(:not([theme=light])) [part=card] { ${DARK} } }

[part=card] {
  position: relative;
  overflow: hidden;
  padding: .5em;
  border: 1px solid var(--border);
  border-radius: var(--rankwire-radius, 1em);
  background: var(--background);
  color: var(--text);
  line-height: 1.3;
  text-align: start;
  font-variant-numeric: tabular-nums;
  --height: var(--rankwire-row-height, 2.875em);
}
[part=header], [part=footer], [part~=row], .who, [part=status] { display: flex; align-items: center; gap: .65em; }
[part=heading], [part=name], [part=prize] { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
[part=header], [part=footer] { flex-wrap: wrap; row-gap: .3em; }
[part=header] { min-height: 1.65em; padding: .6em .65em .75em; }
.titles, .who { flex: 1; min-width: 0; }
.titles { flex-basis: 8em; }
[part=heading], [part=scope] { width: fit-content; max-width: 100%; }
[part=heading] { font-size: 1.125em; font-weight: 700; letter-spacing: -.01em; }
[part=scope], [part=detail], [part=footer], [part=countdown] { color: var(--muted); font-size: .8125em; overflow-wrap: anywhere; }
[part=scope]::first-letter { text-transform: uppercase; }
[part=countdown] { padding: .3em .75em; border: 1px solid var(--border); border-radius: 2em; font-weight: 500; }
[data-final] [part=countdown] { border-color: var(--accent); color: var(--accent); }

[part=rows] { display: flow-root; position: relative; isolation: isolate; transition: opacity .3s; }
[data-state=offline] [part=rows] { opacity: .55; }
[part~=row] { position: relative; height: var(--height); padding-inline: .5em .75em; border-radius: .625em; }
[data-move=up] { z-index: 1; background: var(--background); }
[part~=highlight] {
  z-index: 2;
  background: var(--background);
  background: color-mix(in srgb, var(--accent) 12%, var(--background));
  box-shadow: inset 0 0 0 1px color-mix(in srgb, var(--accent) 40%, transparent);
}
[part~=highlight] :is([part=rank], [part=score]) { color: var(--accent); }
[part~=highlight] [part=name] { font-weight: 650; }
.gap { margin-top: 1em; }
.gap::before { content: ""; position: absolute; inset: -.55em .65em auto; border-top: .125em dotted var(--border); }
[part~=promotion] { --zone: var(--up); }
[part~=relegation] { --zone: var(--down); }
:is([part~=promotion], [part~=relegation])::after { content: ""; position: absolute; inset-block: .45em; inset-inline-start: 0; border-left: .2em solid var(--zone); }
[data-opens] { margin-top: 1.6em; }
[data-opens].gap { margin-top: 2.4em; }
[data-opens].gap::before { top: -1.95em; }
[data-opens] [part=zone] { position: absolute; bottom: 100%; inset-inline-start: 0; display: flex; align-items: center; gap: .5em; color: var(--zone); font-size: .75em; font-weight: 600; line-height: 2; }

.place { display: grid; place-items: center; flex: none; min-width: max(1.75em, var(--digits) * .85ch); }
[part~=rank] { color: var(--muted); font-size: .875em; font-weight: 600; }
[part~=gold] { --medal: var(--rankwire-gold, #f7c843); }
[part~=silver] { --medal: var(--rankwire-silver, #c5ccd9); }
[part~=bronze] { --medal: var(--rankwire-bronze, #e5a36f); }
[part^="rank "] {
  width: 1.9em;
  border-radius: 50%;
  background: linear-gradient(150deg, #fff7, #fff0 60%) var(--medal);
  box-shadow: inset 0 0 0 .12em #0002;
  color: #33260a;
  font-weight: 750;
  line-height: 1.9;
  text-align: center;
  text-shadow: none;
}
[part=avatar] {
  display: grid;
  place-items: center;
  flex: none;
  overflow: hidden;
  width: 2em;
  height: 2em;
  border-radius: var(--rankwire-avatar-radius, 50%);
  background: hsl(var(--hue) var(--tint));
  color: hsl(var(--hue) 60% var(--ink));
  text-shadow: none;
}
[part=avatar] span { font-size: .75em; font-weight: 650; white-space: nowrap; }
[part=avatar] .emoji { font: 1.125em 'Apple Color Emoji', 'Segoe UI Emoji', 'Noto Color Emoji', emoji; }
img { width: 2em; height: 2em; object-fit: cover; }
[part=name] { font-weight: 500; }
[part=detail] { flex: 0 999 auto; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
[part=score] { font-weight: 650; white-space: nowrap; }
.lines { display: grid; justify-items: start; min-width: 0; }
.lines > * { max-width: 100%; }
[part=prize], [part=movement] { color: var(--accent); font-size: .75em; font-weight: 600; }
[part=movement] { display: flex; align-items: center; gap: .3em; flex: none; }
[part=movement].up { color: var(--up); }
[part=movement].down { color: var(--down); }
[part=movement]:not(:empty) + [part=move], [part=movement].new::before { display: none; }
[part=move], [part=movement]::before, [part=zone]::before {
  content: "";
  flex: none;
  width: .625em;
  height: .5em;
  background: var(--up);
  clip-path: polygon(50% 0, 100% 100%, 0 100%);
}
[part=move] { margin-inline: -.2em; opacity: 0; transition: opacity .4s; }
[part=move].down, .down::before, [part~=relegation] [part=zone]::before { background: var(--down); transform: scaleY(-1); }
[part=move].shown { opacity: 1; }
.tight [part=avatar], .tight [part=detail] { display: none; }
.stacked [part~=row] {
  display: grid;
  grid-template-columns: auto minmax(0, 1fr);
  row-gap: 0;
  height: auto;
  padding-block: .3em;
}
.stacked .place { grid-row: span 2; }
.stacked [part=score] { justify-self: start; white-space: normal; }

slot { display: grid; gap: .35em; padding: 2.5em 1.5em; color: var(--muted); font-size: .875em; text-align: center; overflow-wrap: anywhere; }
b { color: var(--text); font-size: 1.1em; font-weight: 600; }
.blank {
  height: var(--height);
  background: linear-gradient(var(--border) 0 0) 3em 50% / calc(100% - 3.75em) .75em no-repeat,
    radial-gradient(circle at 1.375em 50%, var(--border) .7em, #0000 .74em);
  animation: pulse 1s infinite alternate;
}
.blank:dir(rtl) { scale: -1 1; }
[part=footer] { padding: .75em .9em .4em; }
.spacer { flex: 1; }
[part=status] { gap: .45em; }
[part=status]::before { content: ""; flex: none; width: .55em; height: .55em; border-radius: 50%; background: var(--up); }
[data-final] [part=status]::before { background: var(--accent); }
[data-state=loading] [part=status]::before { background: var(--muted); }
[data-state=offline] [part=status]::before { background: #e8a013; animation: pulse .7s infinite alternate; }
.unseen { position: absolute; overflow: hidden; width: 1px; height: 1px; clip-path: inset(50%); white-space: nowrap; }

@container (width < 24em) { [part=detail] { display: none; } }
@container (width < 22em) { [part=card] { font-size: .875em; } }
@keyframes pulse { to { opacity: .4; } }
@media (prefers-reduced-motion: reduce) { *, ::before { animation: none !important; transition: none !important; } }
@media (forced-colors: active) { [part~=highlight] { outline: 1px solid; } [part=move], [part=movement]::before, [part=zone]::before { forced-color-adjust: none; } }
`;
