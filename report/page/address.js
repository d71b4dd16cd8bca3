// All that the reader chooses is in the address, so that Back, a reload and a
// shared link keep it: #words?unit=events&filter=draw.

const data = JSON.parse(document.getElementById('data').textContent);

// A cost is [events, nanoseconds], and `unit` is the index that is shown.
const EVENTS = 0;
const TIME = 1;
const timed = data.byUnit.length > TIME;
let unit;
let address;

function readAddress() {
  const [, path, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  address = {path, state: new URLSearchParams(query)};
  unit = timed && address.state.get('unit') !== 'events' ? TIME : EVENTS;
}

const chosen = (name) => address.state.get(name) ?? '';

const keepScroll = () => history.replaceState({scroll: scrollY}, '');

// An empty value is the default. A `step` is one that Back undoes.
function choose(name, value, {step} = {}) {
  if (`${value}` === chosen(name)) return;
  if (value === '') address.state.delete(name);
  else address.state.set(name, value);
  const query = address.state.toString();
  if (step) keepScroll();
  history[step ? 'pushState' : 'replaceState'](
    {scroll: scrollY}, '', `#${address.path}${query && '?'}${query}`);
  readAddress();
}

// Only the unit goes along to another page.
const linkTo = (path) => `#${path}${timed && unit === EVENTS ? '?unit=events' : ''}`;

function goTo(path) {
  keepScroll();
  location.hash = linkTo(path);
}

// The entry of a list that a part of the address numbers, if there is one.
const entryAt = (list, text) => (/^\d+$/.test(text) ? list[Number(text)] : undefined);

