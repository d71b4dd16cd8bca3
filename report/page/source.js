// The program's text, with the heat of each line and what never ran.

function codeView(lines, chosenLine) {
  const hottest = lines.reduce((most, [, , cost]) => Math.max(most, cost?.[unit] ?? 0), 0);
  const note = (item) => element('span', {class: 'tag'},
    typeof item === 'string' ? item : [wordLink(item), ' never ran']);
  const row = ([number, text, cost = NO_COST, ids = [], missed, notes = []]) => {
    const ran = !missed && cost[EVENTS] + cost[TIME] > 0;
    const hot = ran && cost[unit] > 0;
    const share = percent(shareOf(cost));
    return element('tr', {
      class: [hot && 'some', missed && 'missed', notes.length > 0 && 'partly',
        number === chosenLine && 'chosen'].filter(Boolean).join(' '),
      style: hot ? heatStyle(0.5 * cost[unit] / hottest) : undefined,
    },
    element('td', {}, ran && costText(cost)),
    element('td', {}, missed ? 'never' : ran && (ids.length === 1
      ? element('a', {href: linkTo(`word/${ids[0]}`), title: `Open ${nameOf(ids[0])}`}, share)
      : share)),
    element('td', {}, number),
    element('td', {}, text,
      ids.length > 1 && ids.map((id) => element('span', {class: 'tag'}, wordLink(id))),
      notes.map(note)));
  };
  return element('table', {class: 'code'}, element('tbody', {}, lines.map(row)));
}

// Rounded down, so that only the whole is 100%.
const coveredText = (share) => `${(Math.floor(1000 * share + 1e-9) / 10).toFixed(1)}%`;

function sourcePage(chosenFile, chosenLine) {
  const source = (id) => data.sources[id];
  const files = [...data.sources.keys()].filter((id) => source(id).size > 0)
    .sort((a, b) => source(b).cost[unit] - source(a).cost[unit]);
  if (files.length === 0) return card('Source', 'This trace holds no source text.');
  const shown = files.includes(Number(chosenFile)) ? Number(chosenFile) : files[0];
  const {path, lines, size, linesRan, waysTaken} = source(shown);
  const at = Number(chosenLine);
  const fileLink = (id) => element('a', {
    class: 'place', href: linkTo(`source/${id}`), title: source(id).path,
    'aria-current': id === shown ? 'page' : undefined,
  }, source(id).name);
  const jump = (label, line) => line &&
    element('a', {class: 'control', href: linkTo(`source/${shown}/${line[0]}`)}, label);
  const [hottest] = lines.filter(([, , cost]) => cost?.[EVENTS] > 0)
    .sort(([, , a], [, , b]) => b[unit] - a[unit] || b[EVENTS] - a[EVENTS]);
  // A stretch of lines that never ran is one gap.
  const withCode = lines.filter((line) => line.length > 2);
  const gaps = withCode.filter(([, , , , missed, notes], i) =>
    notes.length > 0 || (missed && !withCode[i - 1]?.[4]));
  const ranColumn = shareColumn('Lines run', (id) => ratio(...source(id).linesRan), coveredText);
  const of = ([part, whole]) => `${grouped(part)} of ${grouped(whole)}`;
  const text = card(path, [
    `Each line's own cost in ${unitName()}, without the definitions that it calls.`,
    linesRan[1] > 0 && ` ${of(linesRan)} lines with code ran.`,
    waysTaken[1] > 0 && ` Its branches went ${of(waysTaken)} ways.`,
    lines.length < size && ` To save room, ${grouped(size - lines.length)} lines are left out.`,
  ], [
    element('div', {class: 'tools jumps'}, jump('Go to the hottest line', hottest),
      jump('Next gap in coverage', gaps.find(([number]) => number > at) ?? gaps[0])),
    codeView(lines, at),
  ]);
  return element('div', {class: 'browser'},
    card('Files', '', table('files', [
      {title: 'File', value: (id) => source(id).name, show: fileLink},
      shareColumn('Cost %', (id) => shareOf(source(id).cost)),
      {...ranColumn, show: (id) => source(id).linesRan[1] > 0 && ranColumn.show(id)},
    ], files, {sortBy: 'Cost %', limit: 40})),
    text);
}

