// The program's text, with the heat of each line.

function codeView(lines, chosen) {
  const hottest = lines.reduce((most, [, , cost]) => Math.max(most, cost?.[unit] ?? 0), 0);
  const row = ([number, text, cost, id]) => {
    const ran = cost?.[unit] > 0;
    return element('tr', {
      class: `${ran ? 'some' : ''} ${number === chosen ? 'chosen' : ''}`,
      style: ran ? heatStyle(0.5 * cost[unit] / hottest) : undefined,
    },
    element('td', {}, ran && costText(cost)),
    element('td', {}, ran &&
      element('a', {href: `#word/${id}`, title: `Open ${nameOf(id)}`}, percent(shareOf(cost)))),
    element('td', {class: 'quiet'}, number),
    element('td', {}, text));
  };
  return element('div', {class: 'scroller', tabindex: 0},
    element('table', {class: 'code'}, element('tbody', {}, lines.map(row))));
}

function sourcePage(chosenFile, chosenLine) {
  const source = (id) => data.sources[id];
  const files = [...data.sources.keys()].filter((id) => source(id).size > 0)
    .sort((a, b) => source(b).cost[unit] - source(a).cost[unit]);
  if (files.length === 0) return card('Source', 'This trace holds no source text.');
  const shown = files.includes(Number(chosenFile)) ? Number(chosenFile) : files[0];
  const {path, lines, size} = source(shown);
  const fileLink = (id) => element('a', {
    href: `#source/${id}`, title: source(id).path, 'aria-current': id === shown ? 'page' : undefined,
  }, fileName(id));
  const [hottest] = lines.filter(([, , cost]) => cost?.[unit] > 0)
    .sort(([, , a], [, , b]) => b[unit] - a[unit]).map(([number]) => number);
  return element('div', {class: 'browser'},
    card('Files', '', table([
      {title: 'File', value: fileName, show: fileLink, style: 'wide'},
      shareColumn('Cost %', (id) => shareOf(source(id).cost)),
    ], files, {sortBy: 'Cost %', limit: 40})),
    card(path, `Each line's own cost in ${unitName()}, without the definitions that it calls.` +
      (lines.length < size ? ` To save room, ${grouped(size - lines.length)} lines are left out.` : ''),
    codeView(lines, Number(chosenLine)),
    hottest && element('a', {class: 'control', href: `#source/${shown}/${hottest}`},
      'Go to the hottest line')));
}

