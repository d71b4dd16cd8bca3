// The data (see page_data.cc), and the parts that all pages are built from.
// Names reach the page only as text nodes and attribute values, never as HTML.

const data = JSON.parse(document.getElementById('data').textContent);

// A cost is [events, nanoseconds], and `unit` is the index that is shown.
const EVENTS = 0;
const TIME = 1;
let unit = data.unit === 'time' ? TIME : EVENTS;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) node.addEventListener(name.slice(2), value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) node.append(child);
  }
  return node;
}

// Children may be nested arrays; false, null and '' are left out.
const element = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const replaceContent = (node, ...children) => {
  node.replaceChildren();
  fill(node, {}, children);
};

const numberFormat = new Intl.NumberFormat('en-US');
const grouped = (count) => numberFormat.format(count);
const ratio = (part, whole) => (whole ? part / whole : 0);
const percent = (share) =>
  share > 0 && share < 0.0005 ? '<0.1%' : `${(100 * share).toFixed(1)}%`;
const unitName = () => (unit === TIME ? 'sampled time' : 'events');
const shareOf = (cost) => ratio(cost[unit], data.total[unit]);
const costText = (cost) =>
  unit === TIME ? `${(cost[TIME] / 1e6).toFixed(1)} ms` : grouped(cost[EVENTS]);
// Faint heat stays visible beside the hottest.
const heatStyle = (share) => `--heat: ${(0.08 + 0.82 * Math.sqrt(share)).toFixed(2)}`;

const nameOf = (id) => data.words[id].name;
const wordLink = (id) =>
  element('a', {class: 'name', href: `#word/${id}`, title: nameOf(id)}, nameOf(id));
const fileName = (source) => data.sources[source].path.split('/').pop();
const placeText = ({source, line}) => (source ? `${fileName(source)}:${line}` : '');
const placeLink = (place) => place.source > 0 && element('a', {
  class: 'quiet',
  href: `#source/${place.source}/${place.line}`,
  title: data.sources[place.source].path,
}, placeText(place));

const card = (title, note, content, tools) =>
  element('section', {class: 'card'},
    element('div', {class: 'card-head'},
      element('div', {}, element('h2', {}, title), note && element('p', {}, note)),
      tools && element('div', {class: 'tools'}, tools)),
    content);
const columns = (...cards) => element('div', {class: 'columns'}, cards);
const figures = (...list) =>
  element('div', {class: 'figures'}, list.filter(Boolean).map(([label, value, note]) =>
    element('div', {class: 'figure'}, label, element('strong', {}, value), note)));
const button = (label, onclick, attributes = {}) =>
  element('button', {class: 'control', type: 'button', onclick, ...attributes}, label);
const searchBox = (label, onChange) => element('input', {
  type: 'search', placeholder: label, 'aria-label': label, spellcheck: 'false',
  oninput: (event) => onChange(event.target.value.trim().toLowerCase()),
});

// A column sorts by `value(row)` and shows `show(row)`.
const countColumn = (title, value) =>
  ({title, value, style: 'number', show: (row) => grouped(value(row))});
const shareColumn = (title, value) => ({
  title, value, style: 'number',
  show: (row) => element('span', {class: 'share', style: `--share: ${100 * value(row)}%`},
    percent(value(row))),
});
const costColumns = (title, cost) => [
  {title, value: (row) => cost(row)[unit], style: 'number', show: (row) => costText(cost(row))},
  shareColumn(`${title} %`, (row) => shareOf(cost(row))),
];
const wordColumn = (title, id) =>
  ({title, value: (row) => nameOf(id(row)), show: (row) => wordLink(id(row))});
const placeColumn = (title, place) => ({
  title, value: (row) => placeText(place(row)), show: (row) => placeLink(place(row)),
});
const codeColumn = (title, text, style) => ({
  title, style, value: text, show: (row) => element('code', {title: text(row)}, text(row)),
});

const collator = new Intl.Collator('en', {numeric: true});

// A table that sorts by any column, and shows `limit` rows until asked for more.
// Its `filter(test)` keeps only some of the rows.
function table(columnList, rows, {sortBy, limit = 12}) {
  const all = columnList.flat(Infinity).filter(Boolean);
  let sorted = all.find((column) => column.title === sortBy);
  let descending = sorted.style === 'number';
  let test = () => true;

  const heads = all.map((column) => element('th', {class: column.style, scope: 'col'},
    element('button', {type: 'button', onclick: () => sort(column)}, column.title)));
  const body = element('tbody');
  const more = button('', () => {
    limit = 4 * limit + 50;
    draw();
  }, {class: 'control more'});
  const nothing = element('p', {class: 'quiet more'}, 'None.');

  function sort(column) {
    descending = column === sorted ? !descending : column.style === 'number';
    sorted = column;
    draw();
  }

  function draw() {
    const compare = sorted.style === 'number' ? (a, b) => a - b : collator.compare;
    const kept = rows.filter(test).sort((a, b) =>
      (descending ? -1 : 1) * compare(sorted.value(a), sorted.value(b)));
    heads.forEach((head) => head.removeAttribute('aria-sort'));
    heads[all.indexOf(sorted)].setAttribute('aria-sort', descending ? 'descending' : 'ascending');
    replaceContent(body, kept.slice(0, limit).map((row) => element('tr', {},
      all.map((column) => element('td', {class: column.style}, column.show(row))))));
    more.textContent = `Show more (${grouped(kept.length - limit)} left)`;
    more.hidden = kept.length <= limit;
    nothing.hidden = kept.length > 0;
  }

  draw();
  const view = element('div', {},
    element('div', {class: 'scroller'},
      element('table', {class: 'list'}, element('thead', {}, element('tr', {}, heads)), body)),
    more, nothing);
  view.filter = (newTest) => {
    test = newTest;
    draw();
  };
  return view;
}

