// The frame around the pages. The address names the page: #word/12, #source/1/40.

const pages = {
  overview: {title: 'Overview', draw: overviewPage},
  words: {title: 'Words', draw: wordsPage},
  word: {tab: 'words', draw: wordPage},
  transitions: {title: 'Transitions', draw: transitionsPage},
  prediction: {title: 'Prediction', draw: predictionPage},
  source: {title: !data.imported && 'Source', draw: sourcePage},
};
const main = document.querySelector('main');

function drawPage() {
  const [asked, ...parts] = location.hash.slice(1).split('/');
  const name = Object.hasOwn(pages, asked) ? asked : 'overview';
  const current = pages[name].tab ?? name;
  replaceContent(document.getElementById('pages'), Object.entries(pages).map(([id, {title}]) =>
    title && element('a', {href: `#${id}`, 'aria-current': id === current ? 'page' : undefined},
      title)));
  replaceContent(main, pages[name].draw(...parts));
}

function openPage() {
  drawPage();
  scrollTo(0, 0);
  main.querySelector('tr.chosen, section.chosen')?.scrollIntoView({block: 'center'});
}

function unitButtons() {
  const buttons = ['Events', 'Time'].map((label, index) => button(label, () => {
    unit = index;
    buttons.forEach((other, i) => other.setAttribute('aria-pressed', i === unit));
    drawPage();
  }, {'aria-pressed': index === unit}));
  return buttons;
}

function themeButton() {
  const system = matchMedia('(prefers-color-scheme: dark)');
  const theme = document.documentElement.dataset;
  const toggle = button('', () => setDark(theme.theme !== 'dark'), {id: 'theme'});
  function setDark(dark) {
    theme.theme = dark ? 'dark' : 'light';
    toggle.textContent = dark ? 'Light' : 'Dark';
  }
  system.addEventListener('change', () => setDark(system.matches));
  setDark(system.matches);
  return toggle;
}

document.title = `${data.trace} · forthsight`;
document.getElementById('trace').textContent = data.trace;
replaceContent(document.getElementById('caveats'),
  data.caveats.map((caveat) => element('p', {}, caveat)));
replaceContent(document.getElementById('settings'),
  data.total[TIME] > 0 ? unitButtons() : element('span', {class: 'quiet'}, 'Cost in events'),
  themeButton());
addEventListener('hashchange', () => {
  openPage();
  main.focus({preventScroll: true});
});
addEventListener('keydown', (event) => {
  const search = main.querySelector('input');
  if (event.key !== '/' || !search || event.target === search) return;
  event.preventDefault();
  search.focus();
});
openPage();
